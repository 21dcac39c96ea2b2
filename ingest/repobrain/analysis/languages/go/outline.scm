; Definitions, for analysis/outlined/walk.py.
(package_clause (package_identifier) @name) @package

(function_declaration name: (_) @name parameters: (_) @parameters) @function
(method_elem name: (_) @name parameters: (_) @parameters) @function
(method_declaration
  receiver: (parameter_list
    (parameter_declaration
      type: [
        (type_identifier) @owner
        (generic_type type: (_) @owner)
        (pointer_type [(type_identifier) @owner (generic_type type: (_) @owner)])
      ]))
  name: (_) @name
  parameters: (_) @parameters) @function

(type_spec name: (_) @name type: (struct_type (field_declaration_list) @body)) @class
(type_spec name: (_) @name type: (interface_type "{" @body)) @type
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type

(const_spec (identifier) @name) @variable
(var_spec (identifier) @name) @variable
(field_declaration (field_identifier) @name) @variable

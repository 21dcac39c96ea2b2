; Definitions, for analysis/outlined/walk.py.
(namespace_declaration name: (_) @name body: (_) @body) @package
(file_scoped_namespace_declaration name: (_) @name) @package

(method_declaration name: (_) @name parameters: (_) @parameters) @function
(local_function_statement name: (_) @name parameters: (_) @parameters) @function
((constructor_declaration parameters: (_) @parameters) @function (#set! name "constructor"))
((destructor_declaration) @function (#set! name "Finalize"))
((operator_declaration operator: _ @name parameters: (_) @parameters) @function
  (#set! name "operator"))
((conversion_operator_declaration type: (_) @name parameters: (_) @parameters) @function
  (#set! name "operator "))
((indexer_declaration parameters: (_) @parameters accessors: (_)? @body) @function
  (#set! name "Item"))
(event_declaration name: (_) @name accessors: (_) @body) @function
; A property is a function if it has code.
(property_declaration name: (_) @name value: (arrow_expression_clause)) @function
(property_declaration
  name: (_) @name
  accessors: (accessor_list (accessor_declaration body: (_))) @body) @function
(property_declaration name: (_) @name) @variable

(class_declaration name: (_) @name (type_parameter_list)? @variant) @class
(struct_declaration name: (_) @name (type_parameter_list)? @variant) @class
(record_declaration name: (_) @name (type_parameter_list)? @variant) @class
(enum_declaration name: (_) @name) @class
(interface_declaration name: (_) @name (type_parameter_list)? @variant) @type
(delegate_declaration name: (_) @name (type_parameter_list)? @variant) @type

(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @variable
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @variable
(enum_member_declaration name: (_) @name) @variable

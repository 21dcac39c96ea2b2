; Definitions, for analysis/outlined/walk.py.
(package_declaration [(identifier) (scoped_identifier)] @name) @package

(method_declaration name: (_) @name parameters: (_) @parameters) @function
(annotation_type_element_declaration name: (_) @name) @function
((constructor_declaration parameters: (_) @parameters) @function (#set! name "constructor"))
((compact_constructor_declaration) @function (#set! name "constructor"))
((static_initializer (block) @body) @function (#set! name "static"))

(class_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(annotation_type_declaration name: (_) @name) @type

(field_declaration (variable_declarator name: (_) @name value: (_)? @body)) @variable
(constant_declaration (variable_declarator name: (_) @name value: (_)? @body)) @variable
(enum_constant name: (_) @name) @variable
(formal_parameter name: (_) @name) @variable ; of a record
(block) @code

; Definitions, for analysis/outlined/walk.py. A companion's members count as its class's.
(package_header (qualified_identifier) @name) @package

(function_declaration
  name: (_) @name
  (function_value_parameters) @parameters
  (function_body)? @body) @function
((secondary_constructor (function_value_parameters) @parameters (block)? @body) @function
  (#set! name "constructor"))
((anonymous_initializer (block) @body) @function (#set! name "init"))
(property_declaration (variable_declaration . (identifier) @name) (getter) @body) @function

(class_declaration "interface" name: (_) @name (class_body)? @body) @type
(class_declaration name: (_) @name [(class_body) (enum_class_body)]? @body) @class
(object_declaration name: (_) @name (class_body)? @body) @class
(type_alias type: (_) @name) @type

(property_declaration (variable_declaration . (identifier) @name)) @variable
(class_parameter ["val" "var"] . (identifier) @name) @variable
(enum_entry (identifier) @name) @variable
[(block) (lambda_literal) (object_literal)] @code

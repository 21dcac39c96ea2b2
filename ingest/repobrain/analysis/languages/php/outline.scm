; Definitions, for analysis/outlined/walk.py.
(namespace_definition name: (_) @name body: (_)? @body) @package

(function_definition name: (_) @name parameters: (_) @parameters) @function
(method_declaration name: (_) @name parameters: (_) @parameters) @function

(class_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type

(const_declaration (const_element . (name) @name)) @variable
(property_declaration (property_element name: (_) @name)) @variable
(enum_case name: (_) @name) @variable
(anonymous_class) @code

; Pest.
((function_call_expression
  function: (name) @word
  arguments: (arguments . (argument [(string) (encapsed_string)] @title) . (argument) @body)) @scope
  (#eq? @word "describe")
  (#set! name "describe "))
((function_call_expression
  function: (name) @word
  arguments: (arguments
    . (argument [(string) (encapsed_string)] @title)
    . (argument [(anonymous_function) (arrow_function)] @body))) @function
  (#match? @word "^(it|test)$"))
((function_call_expression
  function: (name) @name
  arguments: (arguments . (argument [(anonymous_function) (arrow_function)] @body))) @function
  (#match? @name "^(before|after)(Each|All)$"))

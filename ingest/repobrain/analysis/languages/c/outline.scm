; Definitions, for analysis/outlined/walk.py. A prototype is none.
(namespace_definition name: (_) @name body: (_) @body) @package

; TEST(Suite, Name) { … }, and other macros that define a function.
((function_definition
  !type
  declarator: (function_declarator
    declarator: (identifier) @macro
    parameters: (parameter_list
      . (parameter_declaration type: (_) @name !declarator)
      . (parameter_declaration type: (_) @name !declarator)?))) @function
  (#match? @macro "^[A-Z_]{4,}$"))
(function_definition
  declarator: [
    (function_declarator declarator: (_) @name parameters: (_) @parameters)
    (_ (function_declarator declarator: (_) @name parameters: (_) @parameters))
    (_ (_ (function_declarator declarator: (_) @name parameters: (_) @parameters)))
  ]) @function
(field_declaration
  declarator: [
    (function_declarator declarator: (field_identifier) @name parameters: (_) @parameters)
    (_ (function_declarator declarator: (field_identifier) @name parameters: (_) @parameters))
  ]
  default_value: (_)) @function ; pure virtual
(preproc_function_def name: (_) @name parameters: (_) @parameters) @function

(class_specifier name: (_) @name body: (_)) @class
(struct_specifier name: (_) @name body: (_)) @class
(union_specifier name: (_) @name body: (_)) @class
(enum_specifier ["class" "struct"] name: (_) @name body: (_)) @class
(type_definition type: (struct_specifier !name body: (_) @body) declarator: (type_identifier) @name) @class
(type_definition
  type: (_ !body)
  declarator: [
    (type_identifier) @name
    (pointer_declarator (type_identifier) @name)
    (function_declarator (parenthesized_declarator (_ (type_identifier) @name)))
  ]) @type
(alias_declaration name: (_) @name) @type

(preproc_def name: (_) @name value: (_)) @variable
(enumerator name: (_) @name) @variable
(field_declaration
  declarator: [
    (field_identifier) @name
    (pointer_declarator (field_identifier) @name)
    (reference_declarator (field_identifier) @name)
    (array_declarator declarator: (field_identifier) @name)
    (function_declarator (parenthesized_declarator (_ (field_identifier) @name)))
  ]) @variable
(declaration
  declarator: (init_declarator
    declarator: [
      (identifier) @name
      (qualified_identifier) @name
      (_ declarator: (identifier) @name)
      (_ declarator: (_ declarator: (identifier) @name))
    ]
    value: (_) @body)) @variable
((declaration
  declarator: [
    (identifier) @name
    (pointer_declarator (identifier) @name)
    (array_declarator declarator: (identifier) @name)
  ]) @variable
  (#not-match? @variable "^extern"))
[(compound_statement) (parameter_list)] @code

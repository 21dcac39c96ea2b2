; Names and what they refer to, for analysis/outlined/references.py.
(preproc_include path: (_) @include)
(using_declaration "namespace" (_) @import.all)
(using_declaration . "using" . (qualified_identifier) @import)
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)

(call_expression function: (qualified_identifier name: (qualified_identifier)) @callee)
(new_expression type: (_) @callee !arguments)
(declaration type: (_) @callee declarator: (init_declarator value: (argument_list) @arguments))
(field_expression argument: (_) @object field: (field_identifier) @member)
(qualified_identifier scope: (_) @object name: [(identifier) (type_identifier)] @member)

(parameter_declaration
  type: (_) @local.type
  declarator: [(identifier) @local (_ (identifier) @local)])
(declaration
  type: (_) @local.type
  declarator: [
    (identifier) @local
    (pointer_declarator (identifier) @local)
    (init_declarator declarator: [(identifier) @local (_ (identifier) @local)])
  ])
(field_declaration
  type: (_) @local.type
  declarator: [(field_identifier) @local (pointer_declarator (field_identifier) @local)])
(function_declarator declarator: (identifier) @skip)

[(identifier) (type_identifier)] @mention

(initializer_pair
  designator: (field_designator (field_identifier) @stored.field)
  value: [(identifier) @stored (pointer_expression (identifier) @stored)])
(assignment_expression
  left: (field_expression field: (field_identifier) @stored.field)
  right: [(identifier) @stored (pointer_expression (identifier) @stored)])

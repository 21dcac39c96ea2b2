; Calls and their arguments, for analysis/signatures.py.
(call_expression
  function: [
    (identifier) @callee
    (template_function name: (_) @callee)
    (field_expression argument: (_) @object field: (field_identifier) @callee)
    (qualified_identifier
      scope: (_) @object
      name: [(identifier) @callee (template_function name: (_) @callee)])
  ]
  arguments: (argument_list) @arguments)

(new_expression type: (_) @callee arguments: (argument_list) @arguments)

(parameter_pack_expansion) @spread

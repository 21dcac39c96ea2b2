; Calls and their arguments, for analysis/signatures.py.
(invocation_expression
  function: [
    (identifier) @callee
    (generic_name (identifier) @callee)
    (member_access_expression
      expression: _ @object
      name: [(identifier) @callee (generic_name (identifier) @callee)])
  ]
  arguments: (_) @arguments)

(object_creation_expression
  type: [(identifier) @callee (generic_name (identifier) @callee)]
  arguments: (_) @arguments)

(argument name: (identifier) @keyword)

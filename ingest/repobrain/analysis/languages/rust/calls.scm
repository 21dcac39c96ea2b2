; Calls and their arguments, for analysis/signatures.py.
(call_expression
  function: [
    (identifier) @callee
    (field_expression value: (_) @object field: (_) @callee)
    (scoped_identifier path: (_) @object name: (_) @callee)
  ]
  arguments: (arguments) @arguments)

; Type::method(self) passes what a method call would pass by itself.
(call_expression function: (scoped_identifier) arguments: (arguments . (self) @spread))

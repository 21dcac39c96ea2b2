; Calls and their arguments, for analysis/signatures.py.
(call_expression
  function: [(identifier) @callee (member_expression property: (_) @callee)]
  arguments: (arguments) @arguments)

(new_expression
  constructor: [(identifier) @callee (member_expression property: (_) @callee)]
  arguments: (arguments) @arguments)

(spread_element) @spread

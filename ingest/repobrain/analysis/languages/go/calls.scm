; Calls and their arguments, for analysis/signatures.py.
(call_expression
  function: [(identifier) @callee (selector_expression operand: (_) @object field: (_) @callee)]
  arguments: (argument_list) @arguments)

(variadic_argument) @spread
; The results of one call may be all the arguments of another.
(argument_list . (call_expression) @spread .)

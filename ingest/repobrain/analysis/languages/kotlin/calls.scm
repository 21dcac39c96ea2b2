; Calls and their arguments, for analysis/signatures.py.
(call_expression
  . [(identifier) @callee (navigation_expression . (_) @object (identifier) @callee .)]
  (value_arguments) @arguments)

(value_argument . (identifier) @keyword . "=")
(value_argument (spread_expression)) @spread
; A lambda after the brackets is one more argument.
(call_expression . (call_expression (value_arguments) @spread) (annotated_lambda))

; Calls and their arguments, for analysis/signatures.py.
(function_call_expression function: [(name) (qualified_name)] @callee arguments: (_) @arguments)
(member_call_expression object: (_) @object name: (name) @callee arguments: (_) @arguments)
(nullsafe_member_call_expression object: (_) @object name: (name) @callee arguments: (_) @arguments)
(scoped_call_expression scope: (_) @object name: (name) @callee arguments: (_) @arguments)
(object_creation_expression [(name) (qualified_name)] @callee (arguments)? @arguments)

(argument name: (name) @keyword)
[(argument (variadic_unpacking)) (variadic_placeholder)] @spread

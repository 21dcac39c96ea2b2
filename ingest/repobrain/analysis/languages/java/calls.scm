; Calls and their arguments, for analysis/signatures.py.
(method_invocation object: (_)? @object name: (_) @callee arguments: (_) @arguments)

(object_creation_expression
  type: [(type_identifier) @callee (generic_type (type_identifier) @callee)]
  arguments: (_) @arguments)

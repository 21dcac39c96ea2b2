; Names and what they refer to, for analysis/outlined/references.py.
((call !receiver method: (_) @word arguments: (argument_list . (string) @include))
  (#match? @word "^(require|require_relative|load)$"))
(superclass [(constant) (scope_resolution)] @base)
((call !receiver method: (_) @word arguments: (argument_list [(constant) (scope_resolution)] @base))
  (#match? @word "^(include|extend|prepend)$"))

(call receiver: (_) @object method: (_) @callee !arguments)
(call !receiver method: (_) @callee !arguments)
(super) @callee
(scope_resolution scope: (_) @object name: (_) @member)

((assignment
  left: [(identifier) (instance_variable)] @local
  right: (call receiver: [(constant) (scope_resolution)] @local.type method: (_) @word))
  (#eq? @word "new"))
(assignment left: (identifier) @local)
(left_assignment_list (identifier) @local)
(method_parameters [(identifier) @local (_ name: (identifier) @local)])
(block_parameters (identifier) @local)

[(identifier) (constant)] @mention

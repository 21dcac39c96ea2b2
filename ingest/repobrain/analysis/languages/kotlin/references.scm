; Names and what they refer to, for analysis/outlined/references.py.
(import (qualified_identifier) @import.all "*")
((import (qualified_identifier) @import (identifier)? @alias) @whole (#not-match? @whole "[*]"))
(qualified_identifier (identifier) @skip)
(delegation_specifier
  [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)])

(call_expression
  . [(identifier) @callee (navigation_expression . (_) @object (identifier) @callee .)]
  . [(annotated_lambda) (type_arguments)])
(navigation_expression . (_) @object (identifier) @member .)
(infix_expression . (_) @object . (identifier) @callee . (_))

(parameter . (identifier) @local (_) @local.type)
(class_parameter (identifier) @local . [(user_type) (nullable_type)] @local.type)
(variable_declaration . (identifier) @local (_)? @local.type)
((property_declaration
  (variable_declaration . (identifier) @local .)
  (call_expression . (identifier) @local.type))
  (#match? @local.type "^[A-Z]"))

(identifier) @mention

; Names and what they refer to, for analysis/outlined/references.py.
(namespace_use_declaration (namespace_use_clause . (_) @import alias: (_)? @alias))
(namespace_use_declaration
  (namespace_name) @prefix
  (namespace_use_group (namespace_use_clause . (_) @import alias: (_)? @alias)))
(require_expression [(string) @include (binary_expression right: (string) @include)])
(require_once_expression [(string) @include (binary_expression right: (string) @include)])
(class_declaration (base_clause (_) @base))
(class_declaration (class_interface_clause (_) @base))
(interface_declaration (base_clause (_) @base))
(use_declaration [(name) (qualified_name)] @base)

(class_constant_access_expression . (_) @object (name) @member .)
(member_access_expression object: (_) @object name: (name) @member)
(scoped_property_access_expression scope: (_) @object name: (_) @member)

(simple_parameter type: (_) @local.type name: (_) @local)
(property_declaration type: (_) @local.type (property_element name: (_) @local))
(property_promotion_parameter type: (_) @local.type name: (_) @field)
(assignment_expression
  left: [(variable_name) (member_access_expression)] @local
  right: (object_creation_expression [(name) (qualified_name)] @local.type))
(assignment_expression left: (variable_name) @local)

(named_type (_) @mention)
(class_constant_access_expression . [(name) (qualified_name)] @mention)
(binary_expression [(name) (qualified_name)] @mention)
(argument (name) @mention)
(return_statement (name) @mention)

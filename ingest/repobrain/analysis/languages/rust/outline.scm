; Definitions, for analysis/outlined/walk.py.
(mod_item name: (_) @name body: (_)) @scope
(impl_item
  trait: (_)? @variant
  type: [
    (type_identifier) @owner
    (primitive_type) @owner
    (scoped_type_identifier name: (_) @owner)
    (generic_type type: [(type_identifier) @owner (scoped_type_identifier name: (_) @owner)])
    (reference_type
      type: [(type_identifier) @owner (primitive_type) @owner (generic_type type: (_) @owner)])
    (dynamic_type trait: (_) @owner)
  ]) @scope

(function_item name: (_) @name parameters: (_) @parameters) @function
(function_signature_item name: (_) @name parameters: (_) @parameters) @function
(macro_definition name: (_) @name . ["{" "(" "["] @body) @function

(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(union_item name: (_) @name) @class
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type

(const_item name: (_) @name) @variable
(static_item name: (_) @name) @variable
(field_declaration name: (_) @name) @variable
(enum_variant name: (_) @name) @variable

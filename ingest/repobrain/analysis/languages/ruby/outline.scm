; Definitions, for analysis/outlined/walk.py.
(method name: (_) @name parameters: (_)? @parameters) @function
(singleton_method object: (_) @variant name: (_) @name parameters: (_)? @parameters) @function
(class name: (_) @name) @class
(module name: (_) @name) @class

(assignment left: (constant) @name right: (_) @body) @variable
((call !receiver method: (_) @macro arguments: (argument_list (simple_symbol) @name)) @variable
  (#match? @macro "^attr_(reader|writer|accessor)$"))

; RSpec and Minitest.
((call method: (_) @word arguments: (argument_list . (_) @title) block: (_) @body) @scope
  (#match? @word "^(describe|context|feature|shared_examples(_for)?|shared_context)$")
  (#set! name "describe "))
((call !receiver method: (_) @word arguments: (argument_list . (_) @title) block: (_) @body)
  @function
  (#match? @word "^(it|specify|example|scenario|test|let!?|subject)$"))
((call !receiver method: (_) @name !arguments block: (_) @body) @function
  (#match? @name "^(it|specify|subject|before|after|around|setup|teardown)$"))

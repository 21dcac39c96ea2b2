; Calls and their arguments, for analysis/signatures.py.
(call
  function: [(identifier) @callee (attribute attribute: (identifier) @callee)]
  arguments: (argument_list) @arguments)

(keyword_argument name: (identifier) @keyword)

[(list_splat) (dictionary_splat)] @spread

; Base.__init__(self) passes what a method call would pass by itself.
(call
  function: (attribute attribute: (identifier) @method)
  arguments: (argument_list . (identifier) @receiver)
  (#match? @method "^__")
  (#eq? @receiver "self"))

; Calls and their arguments, for analysis/signatures.py.
(call receiver: (_)? @object method: (_) @callee arguments: (argument_list) @arguments)

; Pairs may be keywords or one hash, and a block is no argument.
(argument_list [(splat_argument) (hash_splat_argument) (block_argument) (pair)] @spread)
(forward_argument) @spread

"""The native engine: translates the IR to LLVM's assembly text, and compiles that just in time through llvmlite.

`functions`, `statements`, `expressions` and `wide` generate the text, with the builder in `text`. `linker` compiles and
caches it. `runtime.ll` is the game loop, which `engine` calls. `availability` and `cost_model` need no llvmlite.
"""

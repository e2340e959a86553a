"""The part of llvmlite and of Numba's code generation that intrinsics use, as a builder of Hussar's IR.

An intrinsic's code generator runs while its call is typed, and writes a small function of IR (`recording`). Each call
then gets a copy of that function's blocks, in line.

| Module | Its job |
|---|---|
| `types` | The types and constants of `llvmlite.ir` |
| `values` | How the IR holds a value of each type, and where its parts lie in memory |
| `scalars`, `vectors` | Arithmetic and conversions on one number, and on lanes |
| `control`, `memory`, `builder` | `IRBuilder`, each adding a subject to the one before |
| `functions`, `binding` | Declared functions: LLVM's own, and C's |
| `context`, `cgutils` | What Numba adds: its types, arrays' fields, loops |
| `intrinsics`, `calls`, `recording` | The decorator, the typing of a call, and the run of a code generator |
| `reach` | What the cache must know of an intrinsic |
| `unsafe` | Intrinsics that Numba itself has |
"""

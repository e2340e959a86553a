"""Types that a library registers through Numba's low-level extension interface.

A value of such a type is the members of its data model, held as a tuple's items are. The library's functions that would
write LLVM for it are run against stand-ins, which see only what moves whole members about.

| Module | Its job |
|---|---|
| `registries`, `models` | The decorators, and the type of a Python value. Registering loads nothing else |
| `members` | Finds a type's members by its model, and has what the two modules below share |
| `boxing` | Turns a `box` or `unbox` function into a program of Python calls |
| `lowering` | Runs constructors and intrinsics on the operands of typed code |
"""

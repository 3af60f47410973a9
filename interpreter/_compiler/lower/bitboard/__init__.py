"""The bitboard vectorizer: runs the code for one place on all the places of a board at once.

Each place is a *lane*, as in SIMD, and is one bit of a mask. A step across the board becomes a shift. Branches become
masks by if-conversion (Allen, Kennedy, Porterfield and Warren, "Conversion of control dependence to data dependence",
1983).

`vectorizer` is the entry point. `predication` executes the scalar IR symbolically, over the `values` and `operations`
for many lanes. `tables` and `state_tests` evaluate what they can at compile time, and `cse` shares the masks.
"""

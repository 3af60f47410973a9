"""`charon print`: a print-and-play kit, as a PDF, as image sheets, or for a virtual tabletop.

The rules do not list a game's components, so the first half of this package works them out:

    flow        static analysis: which state holds components and which only refers to them; what is drawn or rolled
    survey      seeded random games: how many of each thing are out at once, how far numbers go, what is drawn together
    roles       what each kind becomes: cards, tiles, tokens, a die, a space on a mat, or a row of the reference sheet
    decks, tokens, dice, boards, mats, reference
                one sort of component each
    inventory   puts those together as a `model.Kit`, with what is left out and why

The second half reads only that `Kit`:

    typesetting the artwork of each component, and pages of it, set by Typst from the .typ files
    fonts       stops if no installed font has one of the characters
    paper       imposition for a PDF: crop marks, bleed, duplex backs, and boards tiled over several pages
    sheets      PNG card sheets
    tts, vtt    a saved object for Tabletop Simulator, and a game file for VirtualTabletop

Lengths are in millimetres. Text from the rules reaches Typst and the exports as JSON data, never as markup.
"""

"""What people see and use. docs/internals/interfaces.md tells how the parts work together.

`render` turns what one viewer may know into text and drawings. The interfaces build on it: `terminal`, `workbench`,
`host` and `print`. `serving` is the HTTP that the workbench and the host share, and `lsp` is the language server.
"""

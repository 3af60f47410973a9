- id: charon-check
  name: check game rules
  description: Checks every rule file in the repository, since an edit to one can break another that includes it.
  entry: charon check
  args: ["."]
  language: python
  pass_filenames: false
  files: (?i)\.(ya?ml|csv|tsv|xlsx)$

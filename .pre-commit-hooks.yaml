- id: charon-check
  name: check game rules
  description: Checks every rule file in the repository, since an edit to one can break another that includes it.
  entry: charon check
  args: ["."]
  language: python
  pass_filenames: false
  # pre-commit does not count a deleted file as a change, so no pattern of files would do.
  always_run: true
  additional_dependencies: ["openpyxl>=3.1", "defusedxml>=0.7"]

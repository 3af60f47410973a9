- id: charon-check
  name: check game rules
  description: Checks every rule file in the repository, since an edit to one can break another that includes it.
  entry: charon check
  args: ["."]
  language: python
  pass_filenames: false
  # pre-commit does not count a deleted file as a change, so no pattern of files would do.
  always_run: true
  # Without these it would run at every stage that is installed, such as commit-msg and post-checkout.
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0" # the first with these names for the stages
  additional_dependencies: ["openpyxl>=3.1", "defusedxml>=0.7", "odfdo>=3.17", "lxml>=5", "xlrd>=2.0.1"]

- id: nirhist
  name: nirhist check
  description: Catches NIR index renames, and code that names an entry which the table lacks.
  entry: nirhist check --staged
  language: python
  pass_filenames: false
  # A deleted file can break the table too, and pre-commit does not list those.
  always_run: true
  stages: [pre-commit]

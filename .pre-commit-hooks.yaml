- id: nirhist
  name: nirhist check
  description: Catches NIR index renames, and code that names an entry which the table lacks.
  entry: nirhist check --staged
  language: python
  pass_filenames: false
  # A deleted file can break the table too, and pre-commit does not list those.
  always_run: true
  # No `stages`: pre-commit 3.0 rejects the new names, and 4.0 warns of the old ones.

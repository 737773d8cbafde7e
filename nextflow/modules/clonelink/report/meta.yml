name: clonelink_report
description: Write the report, the summary and the table of clones for merged shards.
keywords:
  - AIRR
  - B cell
  - report
tools:
  - clonelink:
      description: Clonal grouping of B-cell receptor sequences, and iterative clustering of expression data
      licence:
        - MIT
      identifier: ''
input:
  - - meta:
        type: map
        description: 'Names the data set, such as [id: ''study'']'
    - clones:
        type: file
        description: Output of CLONELINK_MERGE or CLONELINK_CLONES
    - run:
        type: file
        description: The summary that the same process wrote
output:
  summary:
    - - meta:
          type: map
          description: 'Names the data set, such as [id: ''study'']'
      - '*.summary.json':
          type: file
          description: Settings and counts
          pattern: '*.summary.json'
  clone_table:
    - - meta:
          type: map
          description: 'Names the data set, such as [id: ''study'']'
      - '*.clone_table.tsv':
          type: file
          description: One row for each clone
          pattern: '*.clone_table.tsv'
  report:
    - - meta:
          type: map
          description: 'Names the data set, such as [id: ''study'']'
      - '*.report.html':
          type: file
          description: Self-contained report
          pattern: '*.report.html'
  tables:
    - - meta:
          type: map
          description: 'Names the data set, such as [id: ''study'']'
      - '*.tables/*':
          type: file
          description: Each group's abundance, overlap and diversity
          pattern: '*.tables/*'
  versions_clonelink:
    - - ${task.process}:
          type: string
          description: The process
      - clonelink:
          type: string
          description: The tool
      - clonelink --version | sed 's/clonelink //':
          type: eval
          description: Its version
topics:
  versions:
    - - ${task.process}:
          type: string
          description: The process
      - clonelink:
          type: string
          description: The tool
      - clonelink --version | sed 's/clonelink //':
          type: eval
          description: Its version

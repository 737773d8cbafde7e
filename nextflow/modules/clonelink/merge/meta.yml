name: clonelink_merge
description: Join the clones of all shards, with the row order and the ids of a single run
keywords:
  - AIRR
  - B cell
  - gather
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
    - shards:
        type: file
        description: Outputs of CLONELINK_CLONES for all shards of one CLONELINK_SPLIT
output:
  clones:
    - - meta:
          type: map
          description: 'Names the data set, such as [id: ''study'']'
      - '*.clones.tsv.gz':
          type: file
          description: Every input row, with clone_id or a reason in clone_note
          pattern: '*.clones.tsv.gz'
  run:
    - - meta:
          type: map
          description: 'Names the data set, such as [id: ''study'']'
      - '*.run.json':
          type: file
          description: The run's settings and counts, for CLONELINK_REPORT
          pattern: '*.run.json'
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

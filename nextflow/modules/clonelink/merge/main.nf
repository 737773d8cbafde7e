process CLONELINK_MERGE {
    tag "${meta.id}"
    label 'process_low'

    container 'clonelink:0.2.0'

    input:
    tuple val(meta), path(shards, stageAs: 'input????/*')

    output:
    tuple val(meta), path("*.clones.tsv.gz"), emit: clones
    tuple val(meta), path("*.run.json"), emit: run
    tuple val("${task.process}"), val('clonelink'), eval("clonelink --version | sed 's/clonelink //'"), topic: versions, emit: versions_clonelink

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    clonelink merge \\
        input????/* \\
        ${args} \\
        --threads ${task.cpus} \\
        --summary '${prefix}.run.json' \\
        --output '${prefix}.clones.tsv.gz'
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    echo | gzip > '${prefix}.clones.tsv.gz'
    touch '${prefix}.run.json'
    """
}

process CLONELINK_REPORT {
    tag "${meta.id}"
    label 'process_medium'

    container 'clonelink:0.2.0'

    input:
    tuple val(meta), path(clones, stageAs: 'clones/*'), path(run, stageAs: 'run/*')

    output:
    tuple val(meta), path("*.summary.json"), emit: summary
    tuple val(meta), path("*.clone_table.tsv"), emit: clone_table
    tuple val(meta), path("*.tables/*"), emit: tables, optional: true
    tuple val(meta), path("*.report.html"), emit: report
    tuple val("${task.process}"), val('clonelink'), eval("clonelink --version | sed 's/clonelink //'"), topic: versions, emit: versions_clonelink

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    clonelink report \\
        clones/* \\
        --run run/* \\
        ${args} \\
        --threads ${task.cpus} \\
        --summary '${prefix}.summary.json' \\
        --clone-table '${prefix}.clone_table.tsv' \\
        --tables '${prefix}.tables' \\
        --output '${prefix}.report.html'
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch '${prefix}.summary.json' '${prefix}.clone_table.tsv' '${prefix}.report.html'
    """
}

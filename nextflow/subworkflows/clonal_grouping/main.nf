// From tables of annotated sequences to clones and a report: in one task, or spread over shards with the same result.

include { CLONELINK_CLONES as CLONELINK_CLONES_SHARD } from '../../modules/clonelink/clones/main'
include { CLONELINK_CLONES as CLONELINK_CLONES_WHOLE } from '../../modules/clonelink/clones/main'
include { CLONELINK_FIT } from '../../modules/clonelink/fit/main'
include { CLONELINK_MERGE } from '../../modules/clonelink/merge/main'
include { CLONELINK_NEAREST } from '../../modules/clonelink/nearest/main'
include { CLONELINK_REPORT } from '../../modules/clonelink/report/main'
include { CLONELINK_SPLIT } from '../../modules/clonelink/split/main'
include { CLONELINK_THRESHOLD } from '../../modules/clonelink/threshold/main'

workflow CLONAL_GROUPING {
    take:
    ch_datasets // [meta, tables, sample sheet or []]; with one shard, an earlier output whose ids are kept may follow
    method // likelihood, hierarchical or identical
    threshold // a number, or 'auto'
    shards // a whole number

    main:
    if (shards == 1) {
        ch_whole = ch_datasets.map { item -> [item[0], item[1], item[2], threshold, [], item.size() > 3 ? item[3] : []] }
        CLONELINK_CLONES_WHOLE(ch_whole, method, true)
        ch_clones = CLONELINK_CLONES_WHOLE.out.clones
        ch_summary = CLONELINK_CLONES_WHOLE.out.summary
        ch_clone_table = CLONELINK_CLONES_WHOLE.out.clone_table
        ch_report = CLONELINK_CLONES_WHOLE.out.report
    }
    else {
        CLONELINK_SPLIT(ch_datasets, shards, method)
        ch_shards = CLONELINK_SPLIT.out.shards
            .transpose()
            .map { meta, shard -> [meta, [id: meta.id + '.' + shard.simpleName, dataset: meta], shard] }

        // What is learnt from the whole data set, and given to every shard: [meta, threshold, model or []].
        if (method == 'likelihood') {
            CLONELINK_FIT(ch_datasets)
            ch_learnt = CLONELINK_FIT.out.model.map { meta, model -> [meta, threshold, model] }
        }
        else if (method == 'hierarchical' && threshold == 'auto') {
            CLONELINK_NEAREST(ch_shards.map { _dataset, meta, shard -> [meta, shard, []] })
            CLONELINK_THRESHOLD(byDataset(CLONELINK_NEAREST.out.nearest))
            ch_learnt = CLONELINK_THRESHOLD.out.threshold.map { meta, found -> [meta, found.text.trim(), []] }
        }
        else {
            ch_learnt = ch_datasets.map { meta, _tables, _sheet -> [meta, threshold, []] }
        }

        ch_pieces = ch_shards.combine(ch_learnt, by: 0).map { _dataset, meta, shard, cut, model -> [meta, shard, [], cut, model, []] }
        CLONELINK_CLONES_SHARD(ch_pieces, method, false)
        CLONELINK_MERGE(byDataset(CLONELINK_CLONES_SHARD.out.clones))
        ch_clones = CLONELINK_MERGE.out.clones
        CLONELINK_REPORT(ch_clones.join(CLONELINK_MERGE.out.run).map { meta, merged, run -> [meta, merged, run] })
        ch_summary = CLONELINK_REPORT.out.summary
        ch_clone_table = CLONELINK_REPORT.out.clone_table
        ch_report = CLONELINK_REPORT.out.report
    }

    emit:
    clones = ch_clones
    summary = ch_summary
    clone_table = ch_clone_table
    report = ch_report
}

// Gathers the shards' files, in an order that does not depend on which task ended first.
def byDataset(ch_files) {
    return ch_files
        .map { meta, table -> [meta.dataset, [id: meta.id, table: table]] }
        .groupTuple()
        .map { meta, shards -> [meta, shards.toList().toSorted { shard -> shard.id }.collect { shard -> shard.table }] }
}

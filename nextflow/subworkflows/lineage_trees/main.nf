// From clones to their germlines and trees. Shards are cut after the merge, so that their clone ids are the final ones.

include { CLONELINK_LINEAGES } from '../../modules/clonelink/lineages/main'
include { CLONELINK_SPLIT as CLONELINK_SPLIT_CLONES } from '../../modules/clonelink/split/main'
include { byDataset } from '../clonal_grouping/main'

workflow LINEAGE_TREES {
    take:
    ch_clones // [meta, clonelink's table of clones]
    shards // a whole number

    main:
    if (shards == 1) {
        ch_pieces = ch_clones.map { meta, clones -> [[id: meta.id, dataset: meta], clones] }
    }
    else {
        // Never cut by length, whatever the method was: a genotype needs all of a subject's rows of a V family.
        CLONELINK_SPLIT_CLONES(ch_clones.map { meta, clones -> [meta, clones, []] }, shards, 'likelihood')
        ch_pieces = CLONELINK_SPLIT_CLONES.out.shards
            .transpose()
            .map { meta, shard -> [[id: meta.id + '.' + shard.simpleName, dataset: meta], shard] }
    }
    CLONELINK_LINEAGES(ch_pieces)
    ch_rows = byDataset(CLONELINK_LINEAGES.out.rows)

    emit:
    rows = ch_rows
}

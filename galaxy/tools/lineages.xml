<tool id="clonelink_lineages" name="clonelink lineages" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>finds each clone's germline, naive ancestor, mutations and tree</description>
    <macros>
        <import>repertoire_macros.xml</import>
    </macros>
    <expand macro="repertoire_topics"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @LINK_REPERTOIRES@
        @LINK_GERMLINES@
        @EXPLAINED@ clonelink lineages
        @REPERTOIRES@
        ${' '.join($genes)}
        #if str($trees.which) == 'named'
            #for $name in str($trees.clone).split(',')
                #if $name.strip()
                    --clone=$quote($name.strip())
                #end if
            #end for
        #elif str($trees.which) == 'top'
            --top $trees.top
        #else
            --min-size $trees.min_size
        #end if
        #if $colour_by
            --colour-by=$quote(str($colour_by))
        #end if
        #for $name in str($group_by or '').split(',')
            #if $name.strip()
                --group-by=$quote($name.strip())
            #end if
        #end for
        @RENAMES@
        @THREADS@
        --report report.html
        --output results &&
        if [ ! -e results/no_clone.tsv ]; then head -n 1 results/rows.tsv > results/no_clone.tsv; fi
    ]]></command>
    <inputs>
        <expand macro="clones"/>
        <expand macro="subjects"/>
        <conditional name="trees">
            <param name="which" type="select" label="Build trees for">
                <option value="all" selected="true">Every clone that is large enough</option>
                <option value="top">The largest clones</option>
                <option value="named">Clones that I name</option>
            </param>
            <when value="all">
                <param argument="--min-size" type="integer" min="1" value="2" label="Distinct sequences that a clone needs"/>
            </when>
            <when value="top">
                <param argument="--top" type="integer" min="1" value="10" label="How many of the largest clones"/>
            </when>
            <when value="named">
                <expand macro="text" argument="--clone" optional="false" label="Clone ids" help="Separated by commas.">
                    <validator type="empty_field"/>
                </expand>
            </when>
        </conditional>
        <expand macro="text" argument="--colour-by" label="Column that colours the drawn trees" help="Such as sample_id or day. If empty, the isotype."/>
        <expand macro="text" argument="--group-by" label="Other columns within which the clones were numbered" help="Only if one clone_id means different clones in, say, each sample_id."/>
        <expand macro="germlines"/>
        <expand macro="renames"/>
        <param name="extras" type="select" multiple="true" display="checkboxes" optional="true" label="Other outputs">
            <option value="fasta">An alignment for each tree, of at most 1,000 (FASTA)</option>
            <option value="airr">Clones and nodes in the AIRR format (JSON)</option>
            <option value="no_clone">The rows that have no clone</option>
        </param>
    </inputs>
    <outputs>
        <collection name="fasta" type="list" label="${tool.name} on ${on_string}: alignments">
            <discover_datasets pattern="(?P&lt;designation&gt;.+)\.fasta$" directory="results/fasta" format="fasta"/>
            <filter>extras and 'fasta' in extras</filter>
        </collection>
        <data name="airr" format="json" from_work_dir="results/clones.json" label="${tool.name} on ${on_string}: AIRR clones">
            <filter>extras and 'airr' in extras</filter>
        </data>
        <data name="no_clone" format="tabular" from_work_dir="results/no_clone.tsv" label="${tool.name} on ${on_string}: rows without a clone">
            <filter>extras and 'no_clone' in extras</filter>
        </data>
        <data name="lineages" format="tabular" from_work_dir="results/lineages.tsv" label="${tool.name} on ${on_string}: naive ancestors"/>
        <data name="nodes" format="tabular" from_work_dir="results/nodes.tsv" label="${tool.name} on ${on_string}: nodes"/>
        <data name="newick" format="newick" from_work_dir="results/trees.nwk" label="${tool.name} on ${on_string}: trees"/>
        <data name="report" format="html" from_work_dir="report.html" label="${tool.name} on ${on_string}: report"/>
        <data name="rows" format="tabular" from_work_dir="results/rows.tsv" label="${tool.name} on ${on_string}: sequences with germlines"/>
    </outputs>
    <tests>
        <test expect_num_outputs="5">
            <param name="repertoires" value="clones.tsv.gz" ftype="tabular.gz"/>
            <output name="rows" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="122"/>
                    <has_text text="germline_alignment_d_mask"/>
                </assert_contents>
            </output>
            <output name="report" ftype="html">
                <assert_contents>
                    <has_text text="Clone"/>
                    <has_text text="&lt;code&gt;--" negate="true"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="7">
            <param name="repertoires" value="clones.tsv.gz" ftype="tabular.gz"/>
            <conditional name="trees">
                <param name="which" value="top"/>
                <param name="top" value="3"/>
            </conditional>
            <param name="colour_by" value="sample_id"/>
            <param name="extras" value="fasta,no_clone"/>
            <output name="newick" ftype="newick">
                <assert_contents>
                    <has_n_lines n="3"/>
                </assert_contents>
            </output>
            <output_collection name="fasta" type="list" count="3"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Rebuilds the history of each clone: the germline genes it came from, the unmutated receptor of its naive ancestor, each
sequence's mutations, and the tree that joins them with the fewest mutations.

**Input**

The sequences with ``clone_id`` from **clonelink clones**, or any other tool's. The table needs the sequences
themselves, aligned or not; junctions alone make no tree. If you let clones span subjects, choose *All of them* here too.

**Outputs**

- **Report**: the largest trees, drawn, with their alignments.
- **Sequences with germlines**: each row that has a clone, with the clone's ``germline_alignment_d_mask``, its mutations
  (``mu_count``, ``mu_freq``) and its ``node``. A row that is in no tree has the reason in ``lineage_note``.
- **Naive ancestors**: one row for each clone and chain, with how sure each base of the naive junction is.
- **Nodes** and **Trees**: every tree, as a table and in Newick format.

@REPORT_HELP@
    ]]></help>
    <expand macro="repertoire_citations"/>
</tool>

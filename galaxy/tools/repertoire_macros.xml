<macros>
    <import>macros.xml</import>

    <xml name="repertoire_topics">
        <edam_topics>
            <edam_topic>topic_3948</edam_topic>
        </edam_topics>
    </xml>
    <xml name="repertoire_citations">
        <citations>
            <citation type="doi">10.4049/jimmunol.1601850</citation>
            <citation type="doi">10.3389/fimmu.2013.00358</citation>
        </citations>
    </xml>

    <xml name="tables" token_label="Annotated sequences"
         token_help="One or more tables with a V gene, a J gene and a junction for each sequence, such as AIRR files. All are analysed together.">
        <param name="repertoires" type="data" format="@TABLE_FORMATS@" multiple="true" label="@LABEL@" help="@HELP@">
            <expand macro="only_tables"/>
        </param>
    </xml>
    <xml name="repertoires">
        <expand macro="tables"/>
        <expand macro="subjects"/>
    </xml>
    <xml name="clones">
        <expand macro="tables" label="Sequences with clone_id" help="The dataset “sequences with clone_id” from clonelink clones, or any other tool's table with a clone_id for each sequence."/>
    </xml>
    <xml name="subjects">
        <param name="subjects" type="select" display="radio" label="Which sequences come from the same subject?"
               help="A clone never spans two people or animals.">
            <option value="column" selected="true">The subject_id column says so, or there is one dataset from one subject</option>
            <option value="dataset">Each dataset is a different subject</option>
            <option value="pool">All of them: the datasets are samples of one subject</option>
        </param>
    </xml>
    <token name="@LINK_REPERTOIRES@"><![CDATA[
        @START@
        #for $dataset in $repertoires
            $link($dataset)
        #end for
        #set $inputs = ' '.join($links)
    ]]></token>
    <token name="@REPERTOIRES@"><![CDATA[
        $inputs
        #if str($subjects) == 'dataset'
            --subject-per-file
        #elif str($subjects) == 'pool'
            --pool-subjects
        #end if
    ]]></token>

    <xml name="normalize">
        <param argument="--normalize" type="select" label="Divide the distance by">
            <option value="length" selected="true">The junction's length</option>
            <option value="none">Nothing</option>
            <option value="mutations">The number of mismatches</option>
        </param>
    </xml>
    <xml name="weighted">
        <expand macro="normalize"/>
        <param argument="--symmetry" type="select" label="Combine the costs of A to B and B to A by">
            <option value="avg" selected="true">Their mean</option>
            <option value="min">The smaller</option>
        </param>
    </xml>
    <xml name="distance">
        <conditional name="comparison">
            <param argument="--distance" type="select" label="Distance between junctions" help="In the published comparison, mutation models did no better than counting mismatches.">
                <option value="ham" selected="true">Nucleotide mismatches (Hamming)</option>
                <option value="aa">Amino acid mismatches</option>
                <option value="hh_s1f">Human mutation model, single base (hh_s1f)</option>
                <option value="hh_s5f">Human mutation model, 5-mer (hh_s5f)</option>
                <option value="mk_rs1nf">Mouse mutation model, single base (mk_rs1nf)</option>
                <option value="mk_rs5nf">Mouse mutation model, 5-mer (mk_rs5nf)</option>
                <option value="hs1f_compat">Older human model of Change-O (hs1f_compat)</option>
                <option value="m1n_compat">Older mouse model of Change-O (m1n_compat)</option>
                <option value="own">My own table of substitution costs</option>
            </param>
            <when value="ham">
                <expand macro="normalize"/>
            </when>
            <when value="aa">
                <expand macro="normalize"/>
            </when>
            <when value="hh_s1f">
                <expand macro="weighted"/>
            </when>
            <when value="hh_s5f">
                <expand macro="weighted"/>
            </when>
            <when value="mk_rs1nf">
                <expand macro="weighted"/>
            </when>
            <when value="mk_rs5nf">
                <expand macro="weighted"/>
            </when>
            <when value="hs1f_compat">
                <expand macro="weighted"/>
            </when>
            <when value="m1n_compat">
                <expand macro="weighted"/>
            </when>
            <when value="own">
                <param name="costs" type="data" format="@TABLE_FORMATS@" label="Cost table" help="A square table: its first row and first column name the bases, and each cell is the cost of that substitution.">
                    <expand macro="only_tables"/>
                </param>
                <expand macro="weighted"/>
            </when>
        </conditional>
    </xml>
    <token name="@LINK_COSTS@"><![CDATA[
        #if str($comparison.distance) == 'own'
            $link($comparison.costs)
            #set $costs = $links[-1]
        #end if
    ]]></token>
    <token name="@DISTANCE@"><![CDATA[
        #if str($comparison.distance) == 'own'
            --distance $costs
        #else
            --distance $comparison.distance
        #end if
        --normalize $comparison.normalize
        #if str($comparison.distance) not in ('ham', 'aa')
            --symmetry $comparison.symmetry
        #end if
    ]]></token>

    <xml name="locus">
        <param argument="--locus" type="select" multiple="true" optional="false" label="Chains that make clones">
            <option value="IGH" selected="true">IGH</option>
            <option value="IGK">IGK</option>
            <option value="IGL">IGL</option>
            <option value="TRA">TRA</option>
            <option value="TRB">TRB</option>
            <option value="TRD">TRD</option>
            <option value="TRG">TRG</option>
        </param>
    </xml>
    <xml name="renames">
        <repeat name="renames" title="Column with another name">
            <param name="airr_name" type="select" label="Read">
                <option value="v_call">v_call</option>
                <option value="j_call">j_call</option>
                <option value="junction">junction</option>
                <option value="junction_aa">junction_aa</option>
                <option value="clone_id">clone_id</option>
                <option value="subject_id">subject_id</option>
                <option value="sample_id">sample_id</option>
                <option value="cell_id">cell_id</option>
                <option value="locus">locus</option>
                <option value="productive">productive</option>
                <option value="duplicate_count">duplicate_count</option>
            </param>
            <expand macro="text" argument="--column" optional="false" label="From the column" help="Such as v_call_genotyped.">
                <validator type="empty_field"/>
            </expand>
        </repeat>
    </xml>
    <token name="@RENAMES@"><![CDATA[
        #for $rename in $renames
            --column=${rename.airr_name}=$quote(str($rename.column))
        #end for
    ]]></token>

    <xml name="classes">
        <section name="classes" title="Which sequences are compared">
            <expand macro="locus"/>
            <param argument="--gene-calls" type="select" label="When a sequence has several possible V or J genes">
                <option value="all" selected="true">Count all of them</option>
                <option value="first">Use only the first</option>
            </param>
            <param argument="--gene-level" type="select" label="Relatives must share the V and J">
                <option value="gene" selected="true">Gene</option>
                <option value="allele">Allele</option>
            </param>
            <param argument="--fold-duplicates" type="boolean" truevalue="--fold-duplicates" falsevalue="--no-fold-duplicates" checked="true"
                   label="Count duplicated genes as one" help="Such as IGHV1-69 and IGHV1-69D."/>
            <expand macro="text" argument="--group-by" label="Other columns that relatives must share" help="Column names separated by commas, such as sample_id."/>
            <param argument="--productive-only" type="boolean" truevalue="--productive-only" falsevalue="" label="Leave out unproductive sequences"/>
            <param argument="--max-ambiguous" type="integer" min="0" optional="true" label="Most ambiguous bases (N) in a junction"
                   help="If empty, 5 under the default method, which can weigh them, and otherwise 0."/>
            <param argument="--cells" type="boolean" truevalue="--cells" falsevalue="--no-cells" checked="true" label="Pair the chains of single cells by cell_id"/>
            <expand macro="text" argument="--sequence-column" value="junction" optional="false" label="Column to compare" help="A name that ends in _aa means amino acids.">
                <validator type="empty_field"/>
            </expand>
            <param argument="--cdr3" type="boolean" truevalue="--cdr3" falsevalue="" label="Compare it without its first and last codon"/>
            <expand macro="renames"/>
        </section>
    </xml>
    <token name="@CLASSES@"><![CDATA[
        #for $locus in str($classes.locus).split(',')
            --locus $locus
        #end for
        --gene-calls $classes.gene_calls
        --gene-level $classes.gene_level
        $classes.fold_duplicates
        #for $name in str($classes.group_by or '').split(',')
            #if $name.strip()
                --group-by=$quote($name.strip())
            #end if
        #end for
        $classes.productive_only
        #if str($classes.max_ambiguous)
            --max-ambiguous $classes.max_ambiguous
        #end if
        $classes.cells
        --sequence-column=$quote(str($classes.sequence_column))
        $classes.cdr3
        #set $renames = $classes.renames
        @RENAMES@
    ]]></token>

    <xml name="estimator">
        <conditional name="estimate">
            <param argument="--estimator" type="select" label="How to find the threshold">
                <option value="density" selected="true">The valley in the histogram of nearest distances</option>
                <option value="gmm">A mixture of two distributions fitted to it</option>
            </param>
            <when value="density"/>
            <when value="gmm">
                <param argument="--mixture" type="select" label="Distributions for related and for unrelated sequences">
                    <option value="gamma-gamma" selected="true">Gamma and gamma</option>
                    <option value="gamma-norm">Gamma and normal</option>
                    <option value="norm-gamma">Normal and gamma</option>
                    <option value="norm-norm">Normal and normal</option>
                </param>
                <conditional name="cut">
                    <param name="rule" type="select" label="Where to cut">
                        <option value="optimal" selected="true">At the best sum of sensitivity and specificity</option>
                        <option value="intersect">Where the two distributions cross</option>
                        <option value="sensitivity">At a given sensitivity</option>
                        <option value="specificity">At a given specificity</option>
                    </param>
                    <when value="optimal"/>
                    <when value="intersect"/>
                    <when value="sensitivity">
                        <param argument="--sensitivity" type="float" min="0.001" max="0.9999" value="0.99" label="Sensitivity"/>
                    </when>
                    <when value="specificity">
                        <param argument="--specificity" type="float" min="0.001" max="0.9999" value="0.99" label="Specificity"/>
                    </when>
                </conditional>
                <expand macro="seed"/>
            </when>
        </conditional>
    </xml>
    <token name="@ESTIMATOR@"><![CDATA[
        --estimator $estimate.estimator
        #if str($estimate.estimator) == 'gmm'
            --mixture $estimate.mixture
            --seed $estimate.seed
            #if str($estimate.cut.rule) == 'sensitivity'
                --sensitivity $estimate.cut.sensitivity
            #elif str($estimate.cut.rule) == 'specificity'
                --specificity $estimate.cut.specificity
            #else
                --cutoff $estimate.cut.rule
            #end if
        #end if
    ]]></token>

    <xml name="germlines">
        <param argument="--germlines" type="data" format="fasta" multiple="true" optional="true" label="Reference V and J genes"
               help="Needed for species other than human, mouse and rhesus macaque. Give the same genes to every tool."/>
    </xml>
    <token name="@LINK_GERMLINES@"><![CDATA[
        #set $genes = []
        #for $dataset in $germlines or []
            $link($dataset)
            #silent $genes.append('--germlines=' + $links[-1])
        #end for
    ]]></token>
    <xml name="identity">
        <param argument="--identity" type="float" min="0.01" max="1" value="0.8" label="Share of a CDR3's amino acids that must be equal"/>
    </xml>

    <xml name="groups">
        <section name="groups" title="Compare time points or tissues">
            <expand macro="text" argument="--by" label="Columns that make the groups" help="Column names separated by commas, such as day. If empty, the samples are compared."/>
            <param argument="--depth" type="integer" min="1" optional="true" label="Count at which diversity is compared" help="If empty, that of the smallest group of a useful size."/>
        </section>
    </xml>
    <xml name="table_choices">
        <option value="cell_table">Table with one row for each cell</option>
        <option value="tables">Tables that compare the groups</option>
    </xml>
    <token name="@DESCRIPTIONS@"><![CDATA[
        #set $wanted = str($extras).split(',')
        #if 'clone_table' in $wanted
            --clone-table clone_table.tsv
        #end if
        #if 'cell_table' in $wanted
            --cell-table cell_table.tsv
        #end if
        #if 'tables' in $wanted
            --tables tables
        #end if
        #for $name in str($groups.by or '').split(',')
            #if $name.strip()
                --by=$quote($name.strip())
            #end if
        #end for
        #if str($groups.depth)
            --depth $groups.depth
        #end if
    ]]></token>
    <xml name="description_outputs">
        <collection name="tables" type="list" label="${tool.name} on ${on_string}: groups compared">
            <discover_datasets pattern="(?P&lt;designation&gt;.+)\.tsv$" directory="tables" format="tabular"/>
            <filter>extras and 'tables' in extras</filter>
        </collection>
        <data name="clone_table" format="tabular" from_work_dir="clone_table.tsv" label="${tool.name} on ${on_string}: one row for each clone">
            <filter>extras and 'clone_table' in extras</filter>
        </data>
        <data name="cell_table" format="tabular" from_work_dir="cell_table.tsv" label="${tool.name} on ${on_string}: cells">
            <filter>extras and 'cell_table' in extras</filter>
        </data>
    </xml>

    <xml name="materials" token_several="false" token_trees_help="">
        <section name="materials" title="Simulate from your own data">
            <param argument="--naive" type="data" format="@TABLE_FORMATS@" optional="true" label="Naive sequences to start the clones from"
                   help="An AIRR table with alignments. Without it, human V, D and J genes are recombined.">
                <expand macro="only_tables"/>
            </param>
            <param argument="--trees" type="data" format="newick,@TABLE_FORMATS@" multiple="@SEVERAL@" optional="true" label="Lineage trees"
                   help="Newick, or a table of edges. @TREES_HELP@">
                <expand macro="only_tables">
                    <filter type="add_value" value="newick"/>
                    <filter type="add_value" value="nhx"/>
                </expand>
            </param>
            <param argument="--branch-unit" type="select" label="Their branch lengths count">
                <option value="mutation" selected="true">Mutations</option>
                <option value="site">Mutations per site</option>
            </param>
        </section>
    </xml>

    <token name="@REPERTOIRE_HELP@"><![CDATA[
**Input**

One or more tables with a row for each sequence, after V(D)J annotation. Use them as they come from IgBLAST, IMGT or
Change-O (AIRR), Cell Ranger (``filtered_contig_annotations.csv``), MiXCR, TRUST4, immunoSEQ, BD Rhapsody, Parse or OAS,
as text or as an Excel workbook. Leave the type on *Auto-detect* when you upload them. Raw reads (FASTQ or FASTA) must be annotated first. An AIRR table needs at least these columns:

=========== ======== =================================
v_call      j_call   junction
=========== ======== =================================
IGHV3-23*01 IGHJ4*02 TGTGCGAAAGATCGGGGCTACTTTGACTACTGG
IGHV3-23*01 IGHJ4*02 TGTGCGAAAGATCGGGGCTTCTTTGACTACTGG
=========== ======== =================================

No data at hand? **clonelink simulate** makes a repertoire to try.
    ]]></token>
</macros>

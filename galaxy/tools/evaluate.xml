<tool id="clonelink_evaluate" name="clonelink evaluate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>scores the clones of any tool</description>
    <macros>
        <import>repertoire_macros.xml</import>
    </macros>
    <expand macro="repertoire_topics"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @START@
        $link($grouped)
        #if $truth
            $link($truth)
        #end if
        @EXPLAINED@ clonelink evaluate
        $links[0]
        #if $truth
            --truth $links[1]
        #end if
        --clone-column=$quote(str($clone_column))
        #if $truth_column
            --truth-column=$quote(str($truth_column))
        #end if
        #if $subject_column
            --subject-column=$quote(str($subject_column))
        #end if
        --id-scope $id_scope
        $same_length
        --by-length lengths.tsv
        @THREADS@
        > '$scores'
    ]]></command>
    <inputs>
        <param name="grouped" type="data" format="@TABLE_FORMATS@" label="Sequences with clone ids">
            <expand macro="only_tables"/>
        </param>
        <expand macro="text" argument="--clone-column" value="clone_id" optional="false" label="Column with the clone ids to score">
            <validator type="empty_field"/>
        </expand>
        <expand macro="text" argument="--truth-column" label="Column with the true clones" help="If empty, true_clone, where there is one."/>
        <param argument="--truth" type="data" format="@TABLE_FORMATS@" optional="true" label="Take the true clones from this table"
               help="Needed if the other tool dropped rows or columns. Rows are matched by sequence_id.">
            <expand macro="only_tables"/>
        </param>
        <expand macro="text" argument="--subject-column" label="Column with the subjects" help="If empty, subject_id."/>
        <param argument="--id-scope" type="select" label="The same id means the same clone">
            <option value="auto" selected="true">In all rows, but stop if that looks wrong</option>
            <option value="all">In all rows</option>
            <option value="subject">Only within one subject</option>
        </param>
        <param argument="--same-length" type="boolean" truevalue="--same-length" falsevalue="" label="Count only pairs with one junction length"
               help="As Gupta et al. 2017 did."/>
    </inputs>
    <outputs>
        <data name="lengths" format="tabular" from_work_dir="lengths.tsv" label="${tool.name} on ${on_string}: scores by junction length"/>
        <data name="scores" format="tabular" label="${tool.name} on ${on_string}: scores"/>
    </outputs>
    <tests>
        <!-- Of the four true pairs two are found, and one of the three found pairs is false -->
        <test expect_num_outputs="2">
            <param name="grouped" value="grouped.tsv" ftype="tabular"/>
            <param name="truth" value="grouped.tsv" ftype="tabular"/>
            <param name="clone_column" value="Clone #"/>
            <output name="scores" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="sensitivity\t0\.50*"/>
                    <has_line_matching expression="ppv\t0\.6666\d*"/>
                </assert_contents>
            </output>
            <output name="lengths" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="2"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Measures how good a clonal grouping is, whichever tool made it.

*With true clones*, as in the output of **clonelink simulate**, every pair of sequences is checked:

- **Sensitivity**: the share of related pairs that were put in one clone. It is low if clones are broken up.
- **PPV**: the share of the pairs in one clone that really are related. It is low if clones are merged.
- **Specificity**: the share of unrelated pairs that were kept apart.
- **F1** combines sensitivity and PPV. Precision and recall per sequence give large clones less weight.

*Without true clones*, group several people as if they were one (in **clonelink clones**, choose *All of them*). Sequences
from two people cannot be relatives, so every clone that spans subjects is an error. Look at the share of rows in such
clones: specificity stays near 100% even when that share is large.

**Outputs**

- **Scores**: a name and a value on each line.
- **Scores by junction length**: errors gather among short junctions.
    ]]></help>
    <expand macro="repertoire_citations"/>
</tool>

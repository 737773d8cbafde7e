<tool id="clonelink_search" name="clonelink search" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>finds the relatives of known antibodies</description>
    <macros>
        <import>repertoire_macros.xml</import>
    </macros>
    <expand macro="repertoire_topics"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        ## Galaxy preselects the newest upload in both fields, and that is usually the antibodies.
        #set $antibodies = str($queries)
        #set $repertoires = [given for given in $repertoires if str(given) != antibodies] or $repertoires
        @LINK_REPERTOIRES@
        $link($queries)
        @EXPLAINED@ clonelink search
        $links[-1]
        $inputs
        --identity $identity
        $heavy_only
        #if $query_column
            --query-column=cdr3_aa=$quote(str($query_column))
        #end if
        @RENAMES@
        @THREADS@
        --output @TABLE_NAME@ &&
        mv @TABLE_NAME@ '$table'
    ]]></command>
    <inputs>
        <param name="queries" type="data" format="@TABLE_FORMATS@,fasta" label="Known antibodies" help="A table, workbook or FASTA file with a CDR3 or a whole chain for each antibody.">
            <expand macro="only_tables">
                <filter type="add_value" value="fasta"/>
            </expand>
        </param>
        <expand macro="tables" label="Sequences to search" help="One or more repertoires, with clones or without."/>
        <expand macro="identity"/>
        <param argument="--heavy-only" type="boolean" truevalue="--heavy-only" falsevalue="" checked="false" label="Disregard the antibodies' light chains" help="Otherwise, a cell that has a light chain must match in that too."/>
        <expand macro="text" argument="--query-column" label="Column with the antibodies' CDR3s" help="If empty, it is recognised by its heading, such as CDRH3 or junction_aa."/>
        <expand macro="renames"/>
        <expand macro="compress"/>
    </inputs>
    <outputs>
        <expand macro="table_output" label="${tool.name} on ${on_string}: hits"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="queries" value="antibodies.xlsx"/>
            <param name="repertoires" value="clones.tsv.gz" ftype="tabular.gz"/>
            <output name="table" ftype="tabular">
                <assert_contents>
                    <has_text text="query_id"/>
                    <has_text text="mAb3"/>
                    <has_text text="mAb1" negate="true"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds every sequence whose CDR3 is like that of a known antibody. Identity is the share of equal amino acids between two
CDR3s of one length. A hit is a reason to look, and no proof of a shared target: short CDR3s reach 80% by chance.

**Known antibodies**

A table, Excel workbook or FASTA file, as papers and databases publish them. A CDR3 may follow IMGT or Kabat, or be the junction.
A whole chain may be protein or DNA. Where the V or J gene is filled in, a hit must have it.

==== ============ ===========
Name Heavy V Gene CDRH3
==== ============ ===========
ab1  IGHV3-53     ARDLVVYGMDV
ab2  ND           ARGGAFDI
==== ============ ===========

@REPERTOIRE_HELP@

**Output**

Each matching row with all of its columns, once for each antibody that it matches, with ``query_id``, ``identity`` and the ``differences``.
    ]]></help>
    <expand macro="repertoire_citations"/>
</tool>

from typing import Any

import click

from clonelink.annotation.options import AnnotationOptions
from clonelink.cli.clone_options import NameLists, input_options
from clonelink.cli.options import OUTPUT_FILE, check_tsv_name, force_option, options_of, output_file_option, run_job


@click.command(cls=NameLists, epilog="Example: clonelink annotate reads.fasta -o annotated.tsv")
@output_file_option
@click.option(
    "--failed",
    type=OUTPUT_FILE,
    callback=check_tsv_name,
    help="Write the reads without a junction here, not to the output.",
)
@options_of(AnnotationOptions)
@input_options
@force_option
def annotate(**arguments: Any) -> None:
    """Find each read's genes, junction and alignment.

    Writes an AIRR table with a row for every read: its calls or, in annotation_note, the reason why it has none.
    INPUT is FASTA or FASTQ of assembled reads or contigs, or a table with a sequence column, compressed or not; - is
    standard input. Give Cell Ranger's contig FASTA together with its contig table to keep the table's columns.
    """
    from clonelink.workflows.annotate import annotate_reads

    run_job(annotate_reads, arguments)

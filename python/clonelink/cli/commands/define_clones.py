from pathlib import Path
from typing import Any

import click

from clonelink import __version__
from clonelink.cli.clone_options import NameLists
from clonelink.cli.options import INPUT_FILE, OUTPUT_FILE, force_option
from clonelink.clones.options import DISTANCES, LINKAGES, SYMMETRIES
from clonelink.germline.options import GENE_LEVELS
from clonelink.resources import MAX_THREADS


@click.command(
    "define-clones", cls=NameLists, epilog="Example: clonelink define-clones -d repertoire.tsv --dist 0.16 --failed"
)
@click.version_option(__version__, message="clonelink %(version)s")
@click.option("-d", "inputs", type=INPUT_FILE, metavar="FILE...", multiple=True, required=True, help="Each on its own.")
@click.option("-o", "outputs", type=OUTPUT_FILE, metavar="FILE...", multiple=True, help="Names of the pass files.")
@click.option("--outdir", type=click.Path(file_okay=False, path_type=Path), help="[default: the input's folder]")
@click.option("--outname", metavar="STEM", help="Start of the output names.  [default: the input's]")
@click.option("--gzip-output", is_flag=True, help="Compress the output; automatic for a .gz input.")
@click.option("--log", type=OUTPUT_FILE, help="Write a record for each class.")
@click.option("--failed", is_flag=True, help="Write the rows without a clone to a _clone-fail file.")
@click.option("--format", type=click.Choice(["airr", "changeo"]), default="airr", help="Of input and output.")
@click.option("--nproc", "--threads", type=click.IntRange(1, MAX_THREADS), metavar="N", help="[default: all CPUs]")
@click.option("--sf", metavar="COLUMN", help="The column to compare.  [default: junction]")
@click.option("--vf", metavar="COLUMN", help="The V calls.  [default: v_call]")
@click.option("--jf", metavar="COLUMN", help="The J calls.  [default: j_call]")
@click.option("--gf", metavar="COLUMN...", multiple=True, help="More columns that a clone never spans.")
@click.option("--mode", type=click.Choice(GENE_LEVELS), default="gene", help="What makes a class.")
@click.option("--act", type=click.Choice(["first", "set"]), default="set", help="Use a row's first call or all.")
@click.option("--model", type=click.Choice(DISTANCES), default="ham", help="The distance.")
@click.option("--dist", type=click.FloatRange(0), metavar="NUMBER", default=0.0, help="The threshold.")
@click.option("--norm", type=click.Choice(["len", "mut", "none"]), default="len", help="What to divide a distance by.")
@click.option("--sym", type=click.Choice(SYMMETRIES), default="avg", help="For 5-mer models.")
@click.option("--link", type=click.Choice(LINKAGES), default="single", help="The linkage.")
@click.option("--maxmiss", type=click.IntRange(0), metavar="N", default=0, help="Bases other than ACGT allowed.")
@force_option
def define_clones(**arguments: Any) -> None:
    """Stand in for Change-O's DefineClones.py.

    Same flags, defaults and file names. Like that tool it ignores subjects, cells and loci: use --gf, or `clones`.
    """
    from clonelink.workflows.define_clones import Flags, stand_in

    stand_in(Flags(**arguments), lambda record: click.echo(record, nl=False))

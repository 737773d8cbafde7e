"""Every number in the likelihood method that is not fitted, with its meaning and origin.

"Chosen" means picked on simulations and on the design part of the real data (docs/likelihood.md names it), from a range
over which the scores hardly moved. "Cost" means that it only trades time against the noise of an estimate. A PRIOR is
the amount of data that a usual value counts for, so that a small file keeps the usual value and a large one its own.
The sizes of the kernels' tables are in cpp/clones/likelihood/model.hpp, and recurrent.py has its own.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Alphabet:
    """What differs between junctions of bases and of amino acids."""

    per_codon: int
    exposure: float  # bases whose mutation shows in one letter: about 70% of a codon's three change its residue
    conserved: float  # letters that all junctions of a V and J gene have in common; from human repertoires
    unlike: float  # the share of the other letters at which two unrelated human heavy junctions differ
    variance: float  # of that distance, over its mean; measured on the same
    most_mismatches: float  # for each letter, in a candidate pair; beyond that strangers outnumber any evidence
    first_thresholds: tuple[float, float]  # of the first grouping: the paper's usual one, and a strict one


ALPHABETS = {
    "bases": Alphabet(3, 1.0, 5, 0.5, 0.8, 0.4, (0.15, 0.05)),
    "residues": Alphabet(1, 2.1, 3, 0.72, 0.4, 0.45, (0.2, 0.08)),
}
UNLIKE_WITHOUT_D = 0.25  # of `unlike`: a junction without a D gene is nearly all germline
NEVER = 1e-30  # the least chance, which keeps every ratio finite

# Ambiguous letters
MOST_AMBIGUOUS = 5  # in a junction, by default; in Galson's donor that keeps 965 of the 1,003 rows that have any

# The first grouping (start.py)
SMALLEST_CHECKED, CHECKED_DRAWS = 8, 30  # items: a smaller cluster is taken for a clone, a larger drawn from. Cost
WIDEST_CLONE = 0.6  # a clone's mean distance, over that of unrelated junctions. Chosen

# Strangers' junctions (chance.py)
NULL_PAIRS = 3e6  # compared in all. Cost
POOL_DRAWS = (200, 2000)  # the fewest and most junctions that are drawn from a pool. Cost
DEEP_CLASS, FILLS_POOL = 100, 0.5  # clones of one V gene, and their share of a pool, to be each other's strangers
SHARED_V_LETTERS = 0.8  # bases by which classmates are closer than junctions of two V genes; measured on naive cells
MOST_TILTED = 2  # usual distances beyond the usual one, past which that shift changes no count
PRIOR_NULL_PAIRS, PRIOR_PAIRS_WITHOUT_D = 2000, 100.0  # the usual curve fits worse without a D gene. Chosen
PRIOR_POOLS = 0.5  # whose mean distance is the usual one
LEAST_MEAN, FARTHEST_MEAN = 0.5, 0.9  # of a curve: in mismatches, and as a share of the table's width
PAIRS_IN_TAIL, TAIL_SHARES = 100, (1e-4, 1e-3)  # counts are trusted down to this many pairs, within these shares
EXCUSED_PAIRS = 10  # of a pool, the closest that are taken for relatives with a wrong V call. Chosen
SLOPE_SPAN = 20  # below that, the slope is that of the stretch above, up to this many times its pairs. Chosen
LEAST_GROWTH, LAST_STEPS = 1.3, 6  # P(n + 1) / P(n) in the tail is at least the first, and the second over n + 1

# Rarity (rarity.py)
WORD_JUNCTIONS = (200, 50_000)  # fewer teach nothing and could be read back from the words; more add nothing
FEWEST_OF_A_WORD = 3  # a word in fewer junctions is not kept, so that a model holds nobody's sequence
PRIOR_WORDS = 8  # occurrences of a context. Chosen
COMMONEST_RARITY, RARITY_STEP = -2.7, 0.3  # the kernel's 16 bins, in standard deviations
RARITY_BLUR = 3  # twice the variance by which counts are smoothed: about one bin each way
COST_UNIT = 64  # for each unit of log chance; costs are whole numbers, so that their sums do not depend on the order
LEAST_SPREAD = COST_UNIT / 4  # so that the junctions of one clone do not fill all bins
DEPTH_EDGES = np.arange(0.5, 4.1, 0.5)  # how far into the tail a distance lies: minus log10 of the share that is closer
PRIOR_PAIRS_PER_DEPTH = 200  # chosen

# Clumped mismatches (clumps.py). Measured on close pairs within and between the design donors of Ghraichy and Mikelov.
CLUMP_HEAD_START, MUTABLE_SHARE = 1.5, 0.8  # relatives' n mismatches clump like n + 1.5 at random in 0.8 of the length
STRANGERS_CLUMP = 0.25  # the share of the mismatches that would lie alone in relatives, but do not in strangers
MOST_BY_CLUMPS = 20  # the largest likelihood ratio either way, since the tosses are not truly independent

# Look-alikes (lookalikes.py)
FEWEST_TELLING = 3  # mismatches; relatives without a mutation outside the junction do differ by one or two
TELLING_SHARE = 0.003  # a distance tells of look-alikes only if so few other strangers come as close
UNMUTATED_CLOSER = 2.5  # unmutated strangers come that close this much oftener than the null of all; in human data
LOOKALIKE_REACH = 0.2  # the share of its letters by which a look-alike's naive junction may differ. Chosen
LEAST_REACH = 2  # letters, in the shortest junctions
DOUBTED_ERRORS = 2  # standard errors that are taken off their count, so that a few odd pairs prove nothing
PRIOR_QUIET_PAIRS = 10  # without look-alikes. Chosen
QUIET_PAIRS = 1e6  # of unmutated classmates, compared in all. Cost
MANY_LOOKALIKES = 0.01  # of unrelated classmates; worth telling the user

# Mutations (hot_spots.py)
FEWEST_CLONES_OF_A_GENE = 30  # mutated ones, for rates of its own; fewer say little, and could be read back from them
MOST_MUTATED_CLONES = 50_000  # that are counted. Cost
MOST_GENES, WAIT_DECIMALS = 2000, 3  # with rates of their own, and of those rates: both keep a model's file small
PRIOR_MUTATIONS = 400  # of a gene, at the rates of all genes. Chosen
LOAD_EDGES = np.array([0, 1, 3, 6, 10, 15, 21, 29, 40, 55, 75]) + 0.5  # bins, in mutations for 330 sites

# Alleles that the reference lacks, and that too few clones carry to be recognised (hidden_alleles.py)
STRANGER_ITEMS, PRIOR_STRANGERS = 5000, 100  # clones that are compared; and pairs that share nothing. Cost; chosen
MOST_BY_ALLELE = 1e10  # the likelihood ratio of about six shared changes; more is ancestry
FIRST_INDEPENDENT, FIRST_WEIGHT = 0.99, 0.001  # where the fit starts, since a weight of 0 could never grow

# Relatives (kinship.py)
MATES_PER_CLONE, MOST_MATES = 3, 10_000  # pairs to learn from, so that the largest clones do not speak for all. Cost
PRIOR_PAIRS = 30  # of relatives. Chosen
FRACTIONS = np.array([0, 0.08, 0.2, 0.35, 0.55, 0.72, 0.86, 0.96])  # of a sequence's mutations, the ancestor's
DIVERGENCES = np.geomspace(0.004, 0.3, 14)  # between two relatives' junctions, for each base
USUAL_DIVERGENCES = np.array([2, 2, 3, 4, 5, 7, 9, 10, 10, 9, 7, 5, 3, 1]) / 77  # broad; after human memory cells
USUAL_RATE, USUAL_DISPERSION, USUAL_IDENTICAL = 1.3, 0.1, 0.2  # see Kinship; the same origin
DISPERSIONS = (0.01, 1)  # the least and most that a fit may give. Chosen
MISFIT_TIMES, MISFIT_MARGIN = 3, 4  # a pair with more mismatches than 3 times those expected, plus 4, is a misfit
NEARLY_POISSON = 100.0  # as the shape of a negative binomial
MISFITS = 0.02  # pairs whose flanks say nothing about their junctions: chimeras, errors, bad alignments. Chosen
UNSEEN_RELATIVES = 0.1  # the weight that stays with the usual mixture, for the relatives that are not found yet
COPY_WEIGHT, COPY_DECAY = 3, 0.2  # what a copy of a junction adds to a neighbour's prior, and at each further step

# Clone sizes (sizes.py)
USUAL_EXPONENT, EXPONENT_SPREAD = 2.3, 0.3  # of the power law, in the real donors
EXPONENTS = np.linspace(1.2, 5, 39)  # that are tried
# Single sizes up to 5, then ever wider bins, up to a billion.
SIZE_EDGES = np.array(sorted({round(1.3**step) for step in range(81)}), float)
PRIOR_CLONES = 10  # in each bin of sizes
PAIR_ODDS = (0.02, 0.5)  # bounds, since few lone sequences may also mean that a grouping joined too much
TRIES_EXPONENT = 1.5  # a group of n gets n tries at a chance link, and a little more caution. Chosen

# Light chains (light.py)
USUAL_DISCORDANCE, PRIOR_LIGHT_PAIRS = 0.05, 20  # relatives whose light chains differ, in King's tonsils

# Links across classes (crossings.py). The rates are for each link within a class, about as in human paired studies.
USUAL_J_RATE, USUAL_V_RATE, USUAL_GAP_RATE = 0.01, 0.01, 0.02
USUAL_FRAMESHIFTS, PRIOR_OUT_OF_FRAME = 0.5, 30  # the share of clones out of frame that have a relative so. Chosen
MOST_RATE = 0.05  # more would be strangers vouching for each other, as in a sample with hardly any relatives
PRIOR_LINKS = 300  # within classes. Chosen
MOST_GAP_CODONS = 6  # longer indels are very rare
GAP_LUCK = 3.0  # how much more often strangers come close when a gap may go anywhere; in the real donors
WORD_CODONS_FROM = (300, 8000, 500_000)  # items of a V family from which a word has 3, 4 and 5 codons, not 2. Cost
MOST_WITH_A_WORD, MOST_OF_A_CLONE = 12, 2  # clones, and items of each. Cost
USUAL_DIFFERENCES, MOST_DIVERGED = 15, 2  # outside the junction, at which those rates hold; their most as a multiple
LEAST_DIFFERENCES = 0.2  # added to those, so that a pair without any keeps some odds. Chosen
LIKELY_OTHER_GENES = {"J": 2, "V": 8}  # among which a wrong call falls

# Linking (link.py, merge.py)
LEAST_ODDS = 1.5  # above even, as a wrong link harms two clones and a missed one only one
CROSSING_CAUTION = 2  # a link across classes needs this many times those odds, as its rate is less well known. Chosen
SURE_ODDS = 1000.0  # join at once, which lets a huge clone skip most of its pairs
SURE_MARGIN = 10  # and a sure link is at least this many times less likely to be wrong than the error rate allows
MOST_SURE_ODDS = 1e20  # below the odds of sequences that nothing tells apart, which always join
CUT_STEP = 1.1  # how far above a dropped merge's odds the next cut is tried. Cost
ODDS_STEPS = 2**20  # odds are summed as multiples of this share of the largest, which is exact in any order
SCORED_PAIRS, SCORED_ITEMS = 1e6, (100, 2000)  # behind the report's histogram. Cost
# The report's histogram is of log10 of a pair's odds over the odds needed, so the cut is at 0. The outer bins are open.
SCORE_EDGES = tuple(step / 2 for step in range(-16, 33))
LOWEST_ODDS, LINKS_PER_ITEM = 0.03, 16  # weaker links, and more of them, add nothing to a sum. Cost
CLOSE = 0.1  # mismatches for each letter, up to which a sure link needs no extra odds in a class of large clones
STRANGERS_PER_ITEM = 40  # a candidate is at most as far away as this many strangers in its class. Cost
STRANGERS_PER_CROSSING = 0.5  # the same across classes, where the odds must be a hundred times higher. Cost

# Fitting (fit.py)
MIXTURE_ROUNDS = 10  # of each expectation-maximisation. Cost
REFITS = 2  # times that the model is fitted again to its own clones; a third changes almost nothing
REFIT_ITEMS, REFIT_CLASSES = 10_000, 50  # about how many take part in that, at least. Cost

# Subjects and pieces (pieces.py)
FEWEST_FOR_OWN_MODEL = 4000  # of a subject's grouped rows. Chosen
MOST_WHOLE = 400_000  # rows that are fitted and linked in one go; more are sampled for the fit, and linked in pieces
SAMPLED_ROWS = 100_000  # as many as a deeply sequenced donor has, on which the constants were chosen. Cost
MOST_SAMPLED = 0.6  # of the rows; a few huge classes can make a sample larger, and it then spares nothing. Cost
PIECE_ROWS = 50_000  # territories that are smaller share a piece, since each piece has a fixed cost. Cost
ROWS_AT_ONCE = 1_000_000  # in the pieces that run side by side, which take some 500 bytes for each. Cost

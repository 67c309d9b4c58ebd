"""Alleles, loci, evidence, references, populations and kits. Awkward input is settled here, once."""

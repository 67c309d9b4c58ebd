"""The discrete model of Balding 2013: each allele is present, uncertain or absent."""

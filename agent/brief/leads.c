#include "agent/brief/leads.h"

#include "project/file_kind.h"

#define LEAST_WEIGHT 0.2
/* A plain word in more files than this begins to be common. */
#define FEW_FILES 6.0
#define FEW_USES 8

/* How much the definition of a name tells. The diff already holds the heart of a changed one. */
static const double role_weights[NAME_ROLE_COUNT] = {
	[NAME_CHANGED] = 0.5, [NAME_OWN] = 1,	     [NAME_CALLED] = 1,
	[NAME_INVOKED] = 0.9, [NAME_CONSTANT] = 0.9, [NAME_TYPE] = 0.4,
	[NAME_READ] = 0.6,    [NAME_WORD] = 0.6,     [NAME_NEARBY] = 0.3,
};

/* Two programmers often choose the same word for different things, and seldom the same two words. */
static bool is_compound(const char *name)
{
	for (size_t i = 1; name[i]; i++)
		if (name[i] == '_' ||
		    (isupper((unsigned char)name[i]) && islower((unsigned char)name[i - 1])))
			return true;
	return false;
}

static bool is_defined_in(const struct searched_name *name, size_t file)
{
	EACH(mention, &name->mentions)
		if (mention->defines && mention->file == file)
			return true;
	return false;
}

static size_t definitions_with(const struct searched_name *name, enum tie least)
{
	size_t count = 0;

	EACH(mention, &name->mentions)
		count += mention->defines && mention->tie >= least;
	return count;
}

/* How far the name alone identifies a thing. */
static double rarity(const struct searched_name *name)
{
	double spread = is_compound(name->given->text) ? 1 : fmin(1, FEW_FILES / (double)name->files);

	return spread / (double)MAX(name->definitions, 1);
}

/* This and the next: how likely it is that a mention means what the change means by the name. */
static double use_certainty(const struct searched_name *name, const struct mention *use)
{
	static const double by_tie[] = {
		[TIE_FOLDER] = 0.1, [TIE_IMPORT] = 0.4, [TIE_OWNER] = 0.5, [TIE_SAME] = 1};
	const struct changed_name *given = name->given;
	bool is_plain = !is_compound(given->text) && islower((unsigned char)*given->text);
	/* A member is used after a dot, and a function is called; a bare word is some local variable. */
	bool fits = use->is_call || use->is_member || !is_plain;
	double certainty = fmax(rarity(name), by_tie[use->tie]);

	if (given->role == NAME_OWN)
		return 0.35;
	/* Where else a rare field is read, the change may have been forgotten. */
	if (given->role == NAME_READ)
		return name->uses <= FEW_USES && use->tie != TIE_NONE ? 0.3 : 0;
	if (use->tie != TIE_SAME && is_defined_in(name, use->file))
		return use->tie == TIE_OWNER ? certainty / 2 : 0;
	if (!given->owner && use->is_call && !use->is_member)
		return fmax(certainty, use->tie == TIE_IMPORT ? 1 : 1 / (double)MAX(name->definitions, 1));
	return fits ? certainty : certainty * fmax(rarity(name) / 2, 0.15);
}

static double definition_certainty(const struct searched_name *name, const struct mention *definition)
{
	enum name_role role = name->given->role;
	bool is_bare = role != NAME_INVOKED && role != NAME_READ;
	double rivals = (double)definitions_with(name, definition->tie);
	double alone = rarity(name) * (is_compound(name->given->text) ? 1 : 0.3);

	/* Another definition of a changed name matters if it overrides it, or is overridden. */
	if (role == NAME_CHANGED)
		return definition->is_shown ? 1 : definition->tie >= TIE_OWNER ? 1 / rivals : 0;
	if (definition->tie == TIE_SAME)
		return (is_bare ? 1 : fmax(rarity(name), 0.6)) / sqrt(rivals);
	if (is_bare && definitions_with(name, MAX(definition->tie + 1, TIE_IMPORT)))
		return 0;
	if (role == NAME_WORD)
		return definition->tie == TIE_NONE ? 0 : alone;
	/* A bare call seldom reaches another file's method. */
	if ((role == NAME_CALLED || role == NAME_NEARBY) && definition->is_indented)
		return alone;
	if (definition->tie == TIE_IMPORT)
		return fmax(rarity(name), (is_bare ? 0.9 : 0.3) / rivals);
	/* In Go, Java and C a folder shares its names without an import. */
	if (definition->tie == TIE_FOLDER && role != NAME_READ)
		return fmax(rarity(name), is_bare && name->definitions == 1 ? 0.6 : 0);
	return role == NAME_READ ? alone : rarity(name);
}

static double nearness(const struct neighbour *file, const struct mention *mention)
{
	const char *path = file->entry->path;

	if (mention->tie == TIE_SAME)
		return 1;
	return (path_is_test(path) || path_is_aside(path) ? 0.25 : 1) * (file->distance >= DISTANCE_FOREIGN
										 ? 0.4
									 : mention->tie == TIE_NONE ? 0.8
												    : 0.9);
}

static int heaviest_first(const void *a, const void *b)
{
	const struct lead *x = a, *y = b;

	if (x->weight != y->weight)
		return x->weight > y->weight ? -1 : 1;
	if (x->mention->file != y->mention->file)
		return x->mention->file < y->mention->file ? -1 : 1;
	return (x->mention->line > y->mention->line) - (x->mention->line < y->mention->line);
}

static void sort_from(struct leads *leads, size_t first)
{
	if (leads->len > first)
		qsort(leads->items + first, leads->len - first, sizeof(*leads->items), heaviest_first);
}

static void add_leads(struct leads *out, const struct mentions *found, const struct searched_name *name)
{
	/* What the whole project uses, a reviewer can guess at, and any test would find broken. */
	double novelty = fmax(0.45, 1 / (1 + log10(fmax(1, (double)name->files / FEW_FILES))));
	size_t first = out->len, users = 0;

	EACH(mention, &name->mentions) {
		double weight =
			mention->defines ? definition_certainty(name, mention) : use_certainty(name, mention);

		weight *= nearness(&found->files.items[mention->file], mention);
		weight *= mention->defines ? role_weights[name->given->role] : 1;
		weight *= mention->tie == TIE_SAME && (mention->defines || mention->is_call ||
						       name->given->role == NAME_OWN)
				  ? 1
				  : novelty;
		*PUSH(out) = (struct lead){mention, weight};
	}
	sort_from(out, first);
	/* Each further user tells less, above all in a file that has shown one. */
	for (size_t i = first; i < out->len; i++) {
		size_t here = 0;

		if (out->items[i].mention->defines)
			continue;
		for (size_t j = first; j < i; j++)
			here += !out->items[j].mention->defines &&
				out->items[j].mention->file == out->items[i].mention->file;
		out->items[i].weight /= 1 + 0.2 * (double)(users++ + here);
	}
}

void leads_rank(struct leads *out, const struct mentions *found)
{
	EACH(name, &found->names)
		add_leads(out, found, name);
	sort_from(out, 0);
	while (out->len && out->items[out->len - 1].weight < LEAST_WEIGHT)
		out->len--;
}

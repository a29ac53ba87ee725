/* project/project.h: the projects of a repository, each a folder with a language, a set-up and a suite. */
#pragma once

#include "project/fileset.h"

/* Folders are paths in the tree with no slash at the end, and "" is the top. */
struct project {
	char *root;
	const struct language *language; /* NULL if none is known */
	char *workspace;       /* the folder that it is installed from: its root, unless it is a member */
	struct strvec uses;    /* the folders of what it depends on in the tree, directly or not */
	struct strvec foreign; /* the folders below `workspace` of projects that are installed apart */
	size_t sources;	       /* how many files below the root are in its language */
	bool has_tests;	       /* of its own: those of a project inside it do not count */
	bool by_build_file;    /* only a file such as a Makefile marks it, whose rules may run anything */
};

struct projects {
	struct project *items;
	size_t len;
};

#define AUTO_PROJECT AUTO(project_release) struct project

void project_release(struct project *project);

/* The first of the projects whose root is nearest above `path`, or NULL. `language` may be NULL for any. */
const struct project *projects_nearest(const struct projects *projects, const char *path,
				       const struct language *language);

/* As path_is_within, for a folder that may be the top. */
bool folder_holds(const char *folder, const char *path);

/* Where a relative path leads from a folder, or NULL if it leaves the tree. The caller frees it. */
char *folder_follow(const char *folder, struct span path);

/* What one folder's manifests say of other folders. A language's read_links fills it in. */
struct project_links {
	char *name; /* of its package, as others' manifests spell it; or NULL */
	struct strvec
		members; /* globs, from this folder, of its workspace's members; "!" starts an exclusion */
	bool members_are_parts; /* one suite tests them all, so they are no projects of their own */
	struct strvec needs;	/* the names of the packages that it depends on */
	struct strvec paths;	/* the folders that it depends on, from this folder, such as ../common */
};

#define AUTO_PROJECT_LINKS AUTO(project_links_release) struct project_links

void project_links_release(struct project_links *links);

/* The one project that stands for the whole tree. */
void project_find_main(struct project *out, struct fileset *tree);

// SPDX-License-Identifier: GPL-2.0-or-later
/* Order cgroups as a tree, with siblings in the view's order. */
#include <stdlib.h>

#include "view.h"

struct node {
	struct entry entry;
	const struct node *parent;
	struct node *youngest;		/* the child that comes last */
};

static const char *path_of(const struct entry *entry)
{
	return entry->traffic.row->who.cgroup;
}

/* With the slash before every other character, a group's descendants follow it. */
static int compare_paths(const void *left, const void *right)
{
	const unsigned char *a = (const void *)path_of(left), *b = (const void *)path_of(right);

	while (*a && *a == *b) {
		a++;
		b++;
	}
	return (*a == '/' ? 1 : *a) - (*b == '/' ? 1 : *b);
}

static int compare_nodes(const void *left, const void *right, void *selection)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
	int deeper = (int)a->entry.depth - (int)b->entry.depth;

	while (a->entry.depth > b->entry.depth)
		a = a->parent;
	while (b->entry.depth > a->entry.depth)
		b = b->parent;
	if (a == b)
		return deeper;
	while (a->parent != b->parent) {
		a = a->parent;
		b = b->parent;
	}
	return view_compare(selection, &a->entry, &b->entry);
}

void view_arrange_tree(struct selection *selection)
{
	const size_t count = selection->count;
	struct node *nodes = allocated(calloc(count, sizeof(*nodes)));
	struct node **order = allocated(calloc(count, sizeof(struct node *)));

	qsort(selection->entries, count, sizeof(struct entry), compare_paths);
	for (size_t i = 0; i < count; i++) {
		const struct node *parent = i ? &nodes[i - 1] : NULL;
		struct entry *entry = &nodes[i].entry;

		*entry = selection->entries[i];
		while (parent && !cgroup_within(path_of(entry), path_of(&parent->entry)))
			parent = parent->parent;
		nodes[i].parent = parent;
		entry->parent = parent ? parent->entry.traffic.row : NULL;
		entry->depth = parent ? parent->entry.depth + 1 : 0;
		order[i] = &nodes[i];
	}

	qsort_r(order, count, sizeof(struct node *), compare_nodes, selection);
	for (size_t i = 0; i < count; i++)
		if (order[i]->parent)
			nodes[order[i]->parent - nodes].youngest = order[i];
	for (size_t i = 0; i < count; i++) {
		selection->entries[i] = order[i]->entry;
		selection->entries[i].last_child = order[i]->parent &&
						   order[i]->parent->youngest == order[i];
	}
	free(order);
	free(nodes);
}

"""A sorted map as an AVL tree, with ranks and range queries, under a random workload."""

import random


class Node:
    def __init__(self, key, value):
        self.key = key
        self.value = value
        self.left = self.right = None
        self.height = self.size = 1

    def refresh(self):
        self.height = 1 + max(height(self.left), height(self.right))
        self.size = 1 + size(self.left) + size(self.right)
        return self

    @property
    def lean(self):
        return height(self.right) - height(self.left)

    def rotate_left(self):
        top = self.right
        self.right = top.left
        top.left = self.refresh()
        return top.refresh()

    def rotate_right(self):
        top = self.left
        self.left = top.right
        top.right = self.refresh()
        return top.refresh()

    def balanced(self):
        lean = self.lean
        if lean > 1:
            if self.right.lean < 0:
                self.right = self.right.rotate_right()
            return self.rotate_left()
        if lean < -1:
            if self.left.lean > 0:
                self.left = self.left.rotate_left()
            return self.rotate_right()
        return self.refresh()


def height(node):
    return node.height if node else 0


def size(node):
    return node.size if node else 0


class SortedMap:
    def __init__(self):
        self.root = None

    def __len__(self):
        return size(self.root)

    def __getitem__(self, key):
        node = self.root
        while node is not None:
            if key == node.key:
                return node.value
            node = node.left if key < node.key else node.right
        raise KeyError(key)

    def __contains__(self, key):
        try:
            self[key]
        except KeyError:
            return False
        return True

    def __setitem__(self, key, value):
        def insert(node):
            if node is None:
                return Node(key, value)
            if key < node.key:
                node.left = insert(node.left)
            elif key > node.key:
                node.right = insert(node.right)
            else:
                node.value = value
            return node.balanced()

        self.root = insert(self.root)

    def __delitem__(self, key):
        self.root = self._remove(self.root, key)

    def _remove(self, node, key):
        if node is None:
            raise KeyError(key)
        if key < node.key:
            node.left = self._remove(node.left, key)
        elif key > node.key:
            node.right = self._remove(node.right, key)
        elif node.left is None or node.right is None:
            return node.left or node.right
        else:
            successor = node.right
            while successor.left:
                successor = successor.left
            node.key, node.value = successor.key, successor.value
            node.right = self._remove(node.right, successor.key)
        return node.balanced()

    def __iter__(self):
        stack, node = [], self.root
        while stack or node:
            while node:
                stack.append(node)
                node = node.left
            node = stack.pop()
            yield node.key
            node = node.right

    def between(self, low, high):
        def walk(node):
            if node is not None:
                if low < node.key:
                    yield from walk(node.left)
                if low <= node.key < high:
                    yield node.key, node.value
                if node.key < high:
                    yield from walk(node.right)

        return walk(self.root)

    def rank(self, key):
        node, below = self.root, 0
        while node:
            if key <= node.key:
                node = node.left
            else:
                below += size(node.left) + 1
                node = node.right
        return below


def exercise(operations, seed):
    rng, tree = random.Random(seed), SortedMap()
    ranks = found = 0
    for step in range(operations):
        key, dice = rng.randrange(20_000), rng.random()
        if dice < 0.5:
            tree[key] = step
        elif dice < 0.75:
            if key in tree:
                del tree[key]
        elif dice < 0.9:
            ranks += tree.rank(key)
        else:
            found += sum(value for _, value in tree.between(key, key + 50))
    return len(tree), height(tree.root), ranks, found, list(tree)[::100]


ENTRY = exercise


def arguments():
    return 40_000, 1

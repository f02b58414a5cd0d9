package repairlab;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Linked lists and trees. A node is known by its fields, because the answer may define the class itself. */
final class Nodes {
    /** A result that cannot be written out. */
    static final class Unwritable extends RuntimeException {
        Unwritable(String reason) {
            super(reason);
        }
    }

    private static final int MOST_NODES = 2_000_000;
    private static final Map<Class<?>, Nodes> KNOWN = new HashMap<>();

    private final Field val;
    private final Field[] links;
    private Constructor<?> constructor;

    Nodes(Class<?> type, Field val, Field... links) {
        this.val = val;
        this.links = links;
        for (Constructor<?> other : type.getDeclaredConstructors()) {
            if (constructor == null || other.getParameterCount() < constructor.getParameterCount()) constructor = other;
        }
        constructor.setAccessible(true);
    }

    /** Null unless the type is a node. */
    static Nodes of(Type type) {
        if (!(type instanceof Class<?> node) || node.getClassLoader() == null) return null;
        if (!KNOWN.containsKey(node)) {
            Field val = field(node, "val"), next = field(node, "next");
            Field left = field(node, "left"), right = field(node, "right");
            if (val != null && left != null && right != null) KNOWN.put(node, new Nodes(node, val, left, right));
            else KNOWN.put(node, val != null && next != null ? new Nodes(node, val, next) : null);
        }
        return KNOWN.get(node);
    }

    static Field field(Class<?> type, String name) {
        for (; type != null && type.getClassLoader() != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!field.getName().equals(name)) continue;
                field.setAccessible(true);
                return field;
            }
        }
        return null;
    }

    boolean isTree() {
        return links.length == 2;
    }

    Object make(Object value) throws ReflectiveOperationException {
        Class<?>[] types = constructor.getParameterTypes();
        Object[] zeros = new Object[types.length];
        for (int i = 0; i < zeros.length; i++) zeros[i] = Array.get(Array.newInstance(types[i], 1), 0);
        Object node = constructor.newInstance(zeros);
        val.set(node, Values.read(value, val.getType()));
        return node;
    }

    /** Level by level; a list is a tree whose nodes have one link. */
    Object read(List<?> values) throws ReflectiveOperationException {
        if (values.isEmpty() || values.get(0) == null) return null;
        List<Object> nodes = new ArrayList<>();
        nodes.add(make(values.get(0)));
        for (int slot = 0; slot + 1 < values.size() && slot / links.length < nodes.size(); slot++) {
            if (values.get(slot + 1) == null) continue;
            Object child = make(values.get(slot + 1));
            links[slot % links.length].set(nodes.get(slot / links.length), child);
            nodes.add(child);
        }
        return nodes.get(0);
    }

    Object find(Object node, long wanted) throws ReflectiveOperationException {
        if (node == null || ((Number) val.get(node)).longValue() == wanted) return node;
        Object found = null;
        for (int i = 0; found == null && i < links.length; i++) found = find(links[i].get(node), wanted);
        return found;
    }

    List<Object> values(Object first) throws ReflectiveOperationException {
        List<Object> nodes = new ArrayList<>();
        nodes.add(first);
        for (int i = 0; i < nodes.size(); i++) {
            if (nodes.get(i) == null) continue;
            if (nodes.size() > MOST_NODES * links.length) {
                throw new Unwritable("The resulting " + (isTree() ? "tree" : "list") + " has a cycle.");
            }
            for (Field link : links) nodes.add(link.get(nodes.get(i)));
        }
        while (nodes.get(nodes.size() - 1) == null) nodes.remove(nodes.size() - 1);
        for (int i = 0; i < nodes.size(); i++) nodes.set(i, nodes.get(i) == null ? null : val.get(nodes.get(i)));
        return nodes;
    }
}

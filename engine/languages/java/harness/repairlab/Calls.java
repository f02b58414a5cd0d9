package repairlab;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds what the plan calls for in the answer's classes, and makes one test's calls. */
final class Calls {
    /** The answer lacks something that the tests call. */
    static final class Missing extends Exception {
        Missing(String what) {
            super("The tests call " + what + ", which the answer does not define or keeps private.");
        }
    }

    private final Class<?> owner;
    private final Constructor<?> constructor;
    private final Method function;
    private final Map<Object, Method> methods = new HashMap<>();
    private final Long inPlace;
    private final Map<?, ?> linked;

    Calls(Map<?, ?> plan, List<Class<?>> classes) throws Missing, ReflectiveOperationException {
        Map<?, ?> entry = (Map<?, ?>) plan.get("entry");
        String name = (String) entry.get("name");
        boolean isClass = (Boolean) plan.get("is_class");
        inPlace = (Long) plan.get("in_place");
        linked = (Map<?, ?>) plan.get("linked");
        Class<?> found = null;
        for (Class<?> type : classes) {
            boolean fits = isClass ? type.getSimpleName().equals(name) : method(type, entry) != null;
            if (fits && found == null) found = type;
        }
        if (found == null) throw new Missing(isClass ? "the class " + name : describe("Solution." + name, entry));
        owner = found;
        function = isClass ? null : method(owner, entry);
        List<?> wanted = isClass ? parameters(entry) : List.of();
        constructor = (Constructor<?>) closest(Arrays.asList(owner.getDeclaredConstructors()), wanted);
        if (constructor == null && (isClass || !Modifier.isStatic(function.getModifiers()))) {
            throw new Missing(isClass ? describe("new " + name, entry) : "new " + owner.getSimpleName() + "()");
        }
        for (Object item : (List<?>) plan.get("methods")) {
            Map<?, ?> call = (Map<?, ?>) item;
            Method method = method(owner, call);
            if (method == null) throw new Missing(describe(name + "." + call.get("name"), call));
            methods.put(call.get("name"), method);
        }
        Class.forName(owner.getName());
    }

    private static List<String> parameters(Map<?, ?> call) {
        List<String> names = new ArrayList<>();
        for (Object item : (List<?>) call.get("parameters")) {
            Map<?, ?> type = (Map<?, ?>) item;
            names.add(type.get("element") + "[]".repeat(((Long) type.get("depth")).intValue()));
        }
        return names;
    }

    private static String describe(String name, Map<?, ?> call) {
        return name + "(" + String.join(", ", parameters(call)) + ")";
    }

    private static Method method(Class<?> type, Map<?, ?> call) {
        List<Method> named = new ArrayList<>();
        for (; type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.getName().equals(call.get("name")) && !method.isBridge()) named.add(method);
            }
        }
        return (Method) closest(named, parameters(call));
    }

    /** Of the overloads with the right number of parameters, the one whose types are most like the problem's. */
    private static Executable closest(List<? extends Executable> overloads, List<?> wanted) {
        Executable best = null;
        int most = -1;
        for (Executable overload : overloads) {
            Type[] types = overload.getGenericParameterTypes();
            if (types.length != wanted.size() || Modifier.isPrivate(overload.getModifiers())) continue;
            int alike = 0;
            for (int i = 0; i < types.length; i++) {
                boolean named = types[i] instanceof Class<?> type && type.getSimpleName().equals(wanted.get(i));
                alike += named || Values.name(types[i]).equals(wanted.get(i)) ? 1 : 0;
            }
            if (alike > most) {
                most = alike;
                best = overload;
            }
        }
        if (best != null) best.setAccessible(true);
        return best;
    }

    private static Object[] arguments(Executable target, Object given) throws ReflectiveOperationException {
        Type[] types = target.getGenericParameterTypes();
        List<?> values = (List<?>) given;
        if (values.size() < types.length) throw new Values.Unfit("more arguments");
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            // A number given for a tree names a node of the first tree.
            int first = Arrays.asList(types).indexOf(types[i]);
            if (first < i && values.get(i) instanceof Long val && Nodes.of(types[i]) != null) {
                arguments[i] = Nodes.of(types[i]).find(arguments[first], val);
            } else {
                arguments[i] = Values.read(values.get(i), types[i]);
            }
        }
        return arguments;
    }

    /** The result as JSON. */
    String run(List<?> input) throws ReflectiveOperationException {
        StringBuilder out = new StringBuilder();
        if (function == null) {
            List<?> names = (List<?>) input.get(0), calls = (List<?>) input.get(1);
            Object object = constructor.newInstance(arguments(constructor, calls.get(0)));
            out.append("[null");
            for (int step = 1; step < names.size(); step++) {
                Method method = methods.get(names.get(step));
                Object returned = method.invoke(object, arguments(method, calls.get(step)));
                Values.write(returned, method.getGenericReturnType(), out.append(','));
            }
            return out.append(']').toString();
        }
        Linked nodes = linked == null ? null : new Linked(function.getParameterTypes()[0], linked);
        Object[] arguments =
                nodes == null ? arguments(function, input) : new Object[] {nodes.read((List<?>) input.get(0))};
        Object returned = function.invoke(constructor == null ? null : constructor.newInstance(), arguments);
        if (inPlace == null) {
            Values.write(nodes == null ? returned : nodes.result(returned), function.getGenericReturnType(), out);
            return out.toString();
        }
        int index = inPlace.intValue();
        out.append('[').append(returned instanceof Number ? returned : null).append(',');
        Values.write(arguments[index], function.getGenericParameterTypes()[index], out);
        return out.append(']').toString();
    }
}

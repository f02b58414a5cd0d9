package repairlab;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads what the driver sends, which is valid JSON without spaces. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    /** Null, or a Boolean, Long, Double, String, List or Map. */
    static Object parse(String text) {
        return new Json(text).value();
    }

    static void quote(CharSequence text, StringBuilder out) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= ' ' && c <= '~' && c != '"' && c != '\\') out.append(c);
            else out.append("\\u").append(Integer.toHexString(0x10000 + c), 1, 5);
        }
        out.append('"');
    }

    private Object value() {
        switch (text.charAt(at)) {
            case '"':
                return string();
            case '[':
                List<Object> items = new ArrayList<>();
                while (more(']')) items.add(value());
                return items;
            case '{':
                Map<String, Object> fields = new LinkedHashMap<>();
                while (more('}')) {
                    String name = string();
                    at++;
                    fields.put(name, value());
                }
                return fields;
            default:
                return word();
        }
    }

    /** Steps over an opening bracket, a comma or the closing bracket, and says whether an item follows. */
    private boolean more(char closing) {
        if (text.charAt(at++) == closing) return false;
        if (text.charAt(at) != closing) return true;
        at++;
        return false;
    }

    private Object word() {
        int start = at;
        for (char c; at < text.length() && (c = text.charAt(at)) != ',' && c != ']' && c != '}'; ) at++;
        String word = text.substring(start, at);
        if (word.equals("null")) return null;
        if (word.equals("true") || word.equals("false")) return word.equals("true");
        if (word.indexOf('.') < 0) {
            try {
                return Long.parseLong(word);
            } catch (NumberFormatException tooLarge) {
                return Double.parseDouble(word);
            }
        }
        return Double.parseDouble(word);
    }

    private String string() {
        StringBuilder out = new StringBuilder();
        at++;
        for (char c; (c = text.charAt(at++)) != '"'; out.append(c)) {
            if (c != '\\') continue;
            c = text.charAt(at++);
            int escape = "bfnrt".indexOf(c);
            if (escape >= 0) c = "\b\f\n\r\t".charAt(escape);
            else if (c == 'u') c = (char) Integer.parseInt(text, at, at += 4, 16);
        }
        return out.toString();
    }
}

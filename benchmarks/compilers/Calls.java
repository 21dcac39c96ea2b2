// Prints the calls that javac resolves within a project, whose files are listed on standard input.
// Missing dependencies are tolerated. No annotation processor runs, and nothing is written.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.lang.model.element.*;
import javax.tools.*;

public class Calls {
    public static void main(String[] arguments) throws IOException {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var manager = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        var paths = new BufferedReader(new InputStreamReader(System.in)).lines()
            .filter(path -> !path.endsWith("module-info.java")).toList();
        var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "1000000");
        var task = (JavacTask) compiler.getTask(
            null, null, problem -> {}, options, null, manager.getJavaFileObjectsFromStrings(paths));
        var units = task.parse();
        task.analyze();
        var trees = Trees.instance(task);
        for (var unit : units) {
            System.out.println(unit.getSourceFile().getName() + "\t0\t\t0");
            new Scanner(trees).scan(unit, null);
        }
    }

    static class Scanner extends TreePathScanner<Void, Void> {
        final Trees trees;

        Scanner(Trees trees) {
            this.trees = trees;
        }

        @Override
        public Void visitMethodInvocation(MethodInvocationTree call, Void nothing) {
            boolean isWritten = end(getCurrentPath()) >= 0;
            if (isWritten) print(trees.getElement(new TreePath(getCurrentPath(), call.getMethodSelect())));
            return super.visitMethodInvocation(call, nothing);
        }

        @Override
        public Void visitNewClass(NewClassTree call, Void nothing) {
            var target = trees.getElement(getCurrentPath());
            // An anonymous class has a constructor of its own, whose only statement calls the real one.
            if (call.getClassBody() != null && target != null && trees.getTree(target) instanceof MethodTree made
                && made.getBody().getStatements().get(0) instanceof ExpressionStatementTree first
                && first.getExpression() instanceof MethodInvocationTree inner) {
                target = trees.getElement(new TreePath(getCurrentPath(), inner.getMethodSelect()));
            }
            print(target);
            return super.visitNewClass(call, nothing);
        }

        void print(Element target) {
            var declared = target instanceof ExecutableElement ? trees.getPath(target) : null;
            if (declared != null && end(declared) >= 0 && !isLocal(target)) {
                System.out.println(place(getCurrentPath()) + "\t" + place(declared));
            }
        }

        /** Local and anonymous classes count as part of the code around them. */
        boolean isLocal(Element member) {
            return member.getEnclosingElement() instanceof TypeElement type
                && (type.getNestingKind() == NestingKind.LOCAL
                    || type.getNestingKind() == NestingKind.ANONYMOUS || isLocal(type));
        }

        long end(TreePath path) {
            return trees.getSourcePositions().getEndPosition(path.getCompilationUnit(), path.getLeaf());
        }

        String place(TreePath path) {
            var unit = path.getCompilationUnit();
            long start = trees.getSourcePositions().getStartPosition(unit, path.getLeaf());
            return unit.getSourceFile().getName() + "\t" + unit.getLineMap().getLineNumber(start);
        }
    }
}

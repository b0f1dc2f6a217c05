import { join, relative } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";

const SOURCE = join(import.meta.dirname, "../src");
const ENTRY_POINTS = ["index.ts", "board.ts"].map((name) => join(SOURCE, name));
/** Its comments are those of the OpenAPI document. */
const GENERATED = join(SOURCE, "api/schema.ts");

const program = ts.createProgram(ENTRY_POINTS, {
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  types: [],
  strict: true,
});
const checker = program.getTypeChecker();

function exportsOf(path: string): ts.Symbol[] {
  const file = program.getSourceFile(path);
  const module = file && checker.getSymbolAtLocation(file);
  if (!module) throw new Error(`${path} is not a module`);
  return checker
    .getExportsOfModule(module)
    .map((item) => (item.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(item) : item));
}

/** Static and inherited ones too, and those of each side of a union. */
function membersOf(item: ts.Symbol): ts.Symbol[] {
  const declared = checker.getDeclaredTypeOfSymbol(item);
  const types = declared.isUnion() ? [...declared.types] : [declared];
  if (item.flags & ts.SymbolFlags.Class) types.push(checker.getTypeOfSymbol(item));
  return types.flatMap((type) => type.getProperties());
}

/** Such as `state: "expired"`, which says all there is to say. */
function isTag(member: ts.Symbol): boolean {
  return checker.getTypeOfSymbol(member).isStringLiteral();
}

function isPublic(declaration: ts.Declaration): boolean {
  const { fileName } = declaration.getSourceFile();
  const name = ts.getNameOfDeclaration(declaration);
  return (
    fileName.startsWith(SOURCE) &&
    fileName !== GENERATED &&
    !(name && ts.isPrivateIdentifier(name)) &&
    !ts.getJSDocTags(declaration).some((tag) => tag.tagName.text === "internal")
  );
}

function placeOf(declaration: ts.Declaration): string {
  const file = declaration.getSourceFile();
  const { line } = file.getLineAndCharacterOfPosition(declaration.getStart());
  return `${relative(SOURCE, file.fileName)}:${line + 1}`;
}

test("every export, and every member of one, has a doc comment", () => {
  const items = ENTRY_POINTS.flatMap(exportsOf).flatMap((item) => [item, ...membersOf(item)]);
  expect(items.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["Reprise", "open", "seed"]),
  );

  const bare = items
    .filter((item) => !isTag(item) && item.getDocumentationComment(checker).length === 0)
    .flatMap(({ name, declarations = [] }) =>
      declarations.filter(isPublic).map((declaration) => `${placeOf(declaration)} ${name}`),
    );
  expect([...new Set(bare)].join("\n")).toBe("");
});

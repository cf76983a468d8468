export function Brand() {
  return (
    <h1 className="brand">
      <img src="/icon/128.png" alt="" />
      Sidewire
    </h1>
  );
}
